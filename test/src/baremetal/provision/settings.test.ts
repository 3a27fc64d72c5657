/** The settings that govern work, on fake hardware. They are set before anything has cached the defaults. */
import { beforeAll, expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";
import { step } from "../../../support/steps.ts";

const rackwire = useRackwire();
const ask = ({ uuid }, body) => rackwire.request("PUT", `/v1/nodes/${uuid}/states/provision`, body);

beforeAll(async () => {
  await rackwire.ok("PATCH", "/rackwire/v1/settings", {
    max_concurrent_deploy: 3,
    max_concurrent_clean: 2,
    automated_cleaning_step_source: "hybrid",
    automated_cleaning_runbook_by_resource_class: { gpu: "for-gpus", lost: "absent" },
    automated_cleaning_runbook_from_node: true,
  });
});

async function nodeAfter(verbs, fields = {}) {
  const node = await rackwire.enrol(fields);
  for (const verb of verbs) await rackwire.provision(node.uuid, verb);
  return node;
}

const wait = step("deploy.wait", { args: { seconds: 600 } });

test.for([
  ["provisioning", 3, ["manage", "provide"], { target: "active", deploy_steps: [{ ...wait, priority: 50 }] }],
  ["cleaning", 2, ["manage"], { target: "clean", clean_steps: [wait] }],
])(
  "of ten rival requests for %s, only %i are accepted until one ends",
  async ([task, limit, verbs, body]) => {
    const nodes = await Promise.all(Array.from({ length: 10 }, () => nodeAfter(verbs)));
    const answers = await Promise.all(nodes.map((node) => ask(node, body)));
    const [accepted, refused] = [202, 503].map((status) =>
      nodes.filter((_, at) => answers[at].status === status),
    );
    expect([accepted.length, refused.length]).toEqual([limit, 10 - limit]);
    expect((await ask(refused[0], body)).error).toContain(
      `The concurrent action limit for ${task} has been reached`,
    );

    await rackwire.provision(accepted.pop().uuid, "abort");
    expect((await ask(refused[0], body)).status).toBe(202);
    const undeployed = await ask(await nodeAfter(["manage", "adopt"]), { target: "deleted" });
    expect(undeployed.status).toBe(task === "cleaning" ? 503 : 202);
    for (const { uuid } of [...accepted, refused[0]]) await rackwire.provision(uuid, "abort");
  },
);

test("automated cleaning runs the runbook of the node or its class, if they share a trait", async () => {
  const steps = [step("power.power_on", { order: 1 })];
  for (const more of [{ name: "for-gpus" }, { name: "private", owner: "someone" }]) {
    const { uuid } = await rackwire.ok("POST", "/v1/runbooks", { ...more, steps });
    await rackwire.ok("PUT", `/v1/runbooks/${uuid}/traits/CUSTOM_GPU`);
  }
  async function provide(fields, trait = "CUSTOM_GPU") {
    const { uuid } = await nodeAfter(["manage"], fields);
    await rackwire.ok("PUT", `/v1/nodes/${uuid}/traits/${trait}`);
    const { last_error, power_state } = await rackwire.provision(uuid, "provide");
    return last_error ?? power_state;
  }
  const driver_info = { cleaning_runbook: "private" };
  expect(await provide({})).toBeNull();
  expect(await provide({ resource_class: "gpu" })).toBe("power on");
  expect(await provide({ resource_class: "gpu" }, "CUSTOM_OTHER")).toContain("is not valid for this node");
  expect(await provide({ resource_class: "lost" })).toContain("Runbook absent could not be found");
  expect(await provide({ driver_info, owner: "someone" })).toBe("power on");
  expect(await provide({ driver_info, owner: "another" })).toContain("Runbook private could not be found");
});
