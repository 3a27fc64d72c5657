import { describe, expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";
import { step } from "../../../support/steps.ts";

const rackwire = useRackwire();
const bios = (...names) =>
  step("bios.apply_configuration", { args: { settings: names.map((name) => ({ name, value: "on" })) } });
const ask = (node, body) => rackwire.request("PUT", `/v1/nodes/${node}/states/provision`, body);

async function nodeAfter(...targets) {
  const { uuid } = await rackwire.enrol();
  for (const target of targets) await rackwire.provision(uuid, target);
  return uuid;
}

test("every verb runs to its end", async () => {
  const node = await nodeAfter();
  const journey = [
    ["manage", "manageable"],
    ["inspect", "manageable"],
    ["clean", "manageable", { clean_steps: [step("vendor.log_passthrough")] }],
    ["provide", "available"],
    ["deploy", "active"],
    ["rebuild", "active"],
    ["rescue", "rescue", { rescue_password: "x" }],
    ["unrescue", "active"],
    ["service", "active", { service_steps: [step("vendor.log_passthrough")] }],
    ["undeploy", "available"],
    ["manage", "manageable"],
    ["adopt", "active"],
  ];
  for (const [target, provision_state, more] of journey) {
    expect(await rackwire.provision(node, target, more)).toMatchObject({
      provision_state,
      target_provision_state: null,
      last_error: null,
    });
  }
});

describe("manual cleaning", () => {
  test("applies BIOS settings, in the order asked for", async () => {
    const node = await nodeAfter("manage");
    const names = async () =>
      (await rackwire.ok("GET", `/v1/nodes/${node}/bios`)).bios.map((each) => each.name);
    await rackwire.provision(node, "clean", {
      clean_steps: [{ ...bios("a", "b"), order: 2 }, step("bios.factory_reset", { order: 1 })],
    });
    expect(await names()).toEqual(["a", "b"]);
    await rackwire.provision(node, "clean", { clean_steps: [bios("b", "c")] });
    expect(await names()).toEqual(["b", "c"]);
    expect(await rackwire.ok("GET", `/v1/nodes/${node}/bios/c`)).toMatchObject({
      c: { value: "on", read_only: null },
    });
    await rackwire.ok("DELETE", `/v1/nodes/${node}`);
  });

  test.each([
    [step("raid.create_configuration"), "does not support this clean step: raid.create_configuration"],
    [step("bios.apply_configuration"), "settings"],
  ])("fails over %j before any step runs, and the history says why", async (wrong, cause) => {
    const node = await nodeAfter("manage");
    expect(await rackwire.provision(node, "clean", { clean_steps: [bios("a"), wrong] })).toMatchObject({
      provision_state: "clean failed",
      target_provision_state: "manageable",
      last_error: expect.stringContaining(cause),
    });
    expect((await rackwire.ok("GET", `/v1/nodes/${node}/bios`)).bios).toEqual([]);
    const { history } = await rackwire.ok("GET", `/v1/nodes/${node}/history?detail=true`);
    expect(history).toMatchObject([
      { severity: "ERROR", event: expect.stringContaining(cause), state: "cleaning" },
    ]);
  });

  test("holds until it is released or aborted", async () => {
    const clean_steps = [step("deploy.hold"), step("power.power_on")];
    const [released, aborted] = [await nodeAfter("manage"), await nodeAfter("manage")];
    for (const node of [released, aborted]) {
      expect(await rackwire.provision(node, "clean", { clean_steps })).toMatchObject({
        provision_state: "clean hold",
        power_state: null,
      });
    }
    expect(await rackwire.provision(released, "unhold")).toMatchObject({
      provision_state: "manageable",
      power_state: "power on",
    });
    expect(await rackwire.provision(aborted, "abort")).toMatchObject({
      provision_state: "clean failed",
      power_state: null,
    });
  });

  test("goes on by itself after a wait", async () => {
    const node = await nodeAfter("manage");
    const clean_steps = [step("deploy.wait", { args: { seconds: 1 } }), step("power.power_off")];
    expect(await rackwire.provision(node, "clean", { clean_steps })).toMatchObject({
      provision_state: "manageable",
      power_state: "power off",
    });
  });
});

test("aborted servicing leaves the instance active", async () => {
  const node = await nodeAfter("manage", "adopt");
  expect(
    (await rackwire.provision(node, "service", { service_steps: [step("deploy.hold")] })).provision_state,
  ).toBe("service hold");
  expect((await rackwire.provision(node, "abort")).provision_state).toBe("active");
});

test("a deploy template applies through the instance's traits, and the request's own steps win", async () => {
  await rackwire.ok("POST", "/v1/deploy_templates", {
    name: "CUSTOM_LIT",
    steps: [step("power.power_on", { args: {}, priority: 10 })],
  });
  const prepared = async () => {
    const node = await nodeAfter("manage", "provide");
    await rackwire.ok("PATCH", `/v1/nodes/${node}`, [
      { op: "add", path: "/instance_info/traits", value: ["CUSTOM_LIT"] },
    ]);
    expect((await ask(node, { target: "active" })).error).toContain("missing traits CUSTOM_LIT");
    await rackwire.ok("PUT", `/v1/nodes/${node}/traits/CUSTOM_LIT`);
    return node;
  };
  expect((await rackwire.provision(await prepared(), "active")).power_state).toBe("power on");
  const deploy_steps = [step("power.power_on", { args: {}, priority: 0 })];
  expect((await rackwire.provision(await prepared(), "active", { deploy_steps })).power_state).toBeNull();
});

test("a runbook runs only on a node that shares a trait with it", async () => {
  const runbook = await rackwire.ok("POST", "/v1/runbooks", {
    name: "tune",
    steps: [{ ...bios("turbo"), order: 1 }],
  });
  await rackwire.ok("PUT", `/v1/runbooks/${runbook.uuid}/traits/CUSTOM_TUNABLE`);
  const node = await nodeAfter("manage");
  expect((await ask(node, { target: "clean", runbook: "tune" })).error).toContain("not been approved");
  await rackwire.ok("PUT", `/v1/nodes/${node}/traits/CUSTOM_TUNABLE`);
  await rackwire.provision(node, "clean", { runbook: "tune" });
  expect((await rackwire.ok("GET", `/v1/nodes/${node}/bios`)).bios).toMatchObject([{ name: "turbo" }]);
});

test("a policy rule can guard a single step", async () => {
  const node = await nodeAfter("manage");
  const set = await rackwire.ok("PUT", "/rackwire/v1/policy", {
    rules: { "baremetal:step:execute:bios.factory_reset": "!" },
  });
  expect(set.unused).toEqual([]);
  expect((await ask(node, { target: "clean", clean_steps: [step("bios.factory_reset")] })).status).toBe(403);
  expect((await ask(node, { target: "clean", clean_steps: [bios("a")] })).status).toBe(202);
});

test("the project that an instance names leases the node until it is undeployed", async () => {
  const node = await nodeAfter("manage", "provide");
  await rackwire.ok("PATCH", `/v1/nodes/${node}`, [
    { op: "add", path: "/instance_info/project_id", value: "tenant" },
  ]);
  expect((await rackwire.provision(node, "active")).lessee).toBe("tenant");
  expect((await rackwire.provision(node, "deleted")).lessee).toBeNull();
});

test("a node's history keeps its latest 300 events", async () => {
  const node = await nodeAfter("manage", "adopt");
  for (let round = 0; round < 151; round++) await ask(node, { target: "rebuild" });
  const { history } = await rackwire.ok("GET", `/v1/nodes/${node}/history?detail=true`);
  expect([history.length, history.at(-1).event_type]).toEqual([300, "deployment_end"]);
});

test("a child that must stay on keeps its parent on", async () => {
  async function power({ uuid }, target) {
    await rackwire.ok("PUT", `/v1/nodes/${uuid}/states/power`, { target });
    return rackwire.settled(uuid);
  }
  const parent = await rackwire.enrol();
  await power(await rackwire.enrol({ parent_node: parent.uuid, disable_power_off: true }), "power on");
  expect(await power(parent, "power off")).toMatchObject({
    power_state: "power on",
    last_error: expect.stringContaining("disable_power_off"),
  });
});
