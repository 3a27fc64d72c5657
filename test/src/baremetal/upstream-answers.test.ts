/** Answers of the real Ironic that Rackwire once got wrong. `npm run differential` finds such cases. */
import { describe, expect, it } from "vitest";
import { operations } from "../../conformance/baremetal/operations.ts";
import {
  BIOS_STEP,
  deployStep,
  HEARTBEAT,
  make,
  nodeAfter,
  step,
} from "../../conformance/baremetal/vocabulary.ts";
import { Random } from "../../conformance/random.ts";
import { baremetalSession } from "../../support/baremetal-session.ts";
import { createUser } from "../../support/identity.ts";
import { useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire();
const newSession = () => baremetalSession(rackwire, new Random(expect.getState().currentTestName));

const NODE = "/v1/nodes/$node";
const ANY_QUERY = ["GET /", "GET /v1", `GET ${NODE}/management/indicators`];
const node = (fields) => ({ driver: "fake-hardware", ...fields });
const set = (path, value) => [{ op: "add", path, value }];
const inventory = (mac_address) => ({ inventory: { interfaces: [{ mac_address }] } });

describe("statuses", () => {
  /** The last request of each row has the status; those before it prepare. A request is a line, a body and a version. */
  it.each([
    ["a flag is not a number", 400, ["POST /v1/nodes", node({ maintenance: 1 })]],
    ["a flag may be a number's text", 201, ["POST /v1/nodes", node({ maintenance: "1" })]],
    ["memory is not negative", 400, ["POST /v1/nodes", node({ properties: { memory_mb: -1 } })]],
    ["a disk's size is a number", 400, [`PATCH ${NODE}`, set("/properties/local_gb", "big")]],
    [
      "a size may be text, and cpus anything",
      201,
      ["POST /v1/nodes", node({ properties: { local_gb: "10", cpus: "many" } })],
    ],
    [
      "text filters take what no node could have",
      200,
      ["GET /v1/nodes?conductor_group=!&instance_name=&parent_node=-1"],
    ],
    [
      "descriptions can be searched at any version",
      200,
      ["GET /v1/nodes?description_contains=a", undefined, 1],
    ],
    ["retired nodes can be left out at any version", 200, ["GET /v1/nodes?retired=false", undefined, 1]],
    ["the version document takes the .json suffix", 200, ["GET /v1.json", undefined, 90]],
    ["a filter's node is not empty", 400, ["GET /v1/volume/connectors?node="]],
    ["nor is an allocation filter's", 400, ["GET /v1/allocations?node="]],
    [
      "only rescue takes a password, even a blank one",
      400,
      [`PUT ${NODE}/states/provision`, { target: "manage", rescue_password: " " }],
    ],
    ["null is not a chassis", 400, ["POST /v1/chassis", null]],
    ["a chassis needs no body", 201, ["POST /v1/chassis"]],
    ["an allocation is named by a name or a UUID", 400, ["GET /v1/allocations/two words"]],
    [
      "undeploy works at any version",
      202,
      ["PUT /v1/nodes/$active/states/provision", { target: "undeploy" }, 72],
    ],
    [
      "a retired node cannot be provided",
      400,
      ["PATCH /v1/nodes/$manageable", set("/retired", true)],
      ["PUT /v1/nodes/$manageable/states/provision", { target: "provide" }],
    ],
    [
      "disable_power_off conflicts with powering off",
      409,
      [`PATCH ${NODE}`, set("/disable_power_off", true)],
      [`PUT ${NODE}/states/power`, { target: "power off" }],
    ],
    ["boot mode is not found before 1.76", 404, [`PUT ${NODE}/states/boot_mode`, { target: "uefi" }, 75]],
    ["an unknown state cannot be set", 405, [`PUT ${NODE}/states/target_raid_config`, {}]],
    ["RAID needs no body", 204, [`PUT ${NODE}/states/raid`]],
    ["every driver describes logical disks", 200, ["GET /v1/drivers/ipmi/raid/logical_disk_properties"]],
    ["the console takes the node last too", 200, ["GET /v1/nodes/states/console/$node"]],
    ["an unknown node's allocation is a bad request", 400, ["GET /v1/nodes/$$uuid/allocation"]],
    ["a known node's missing allocation is not found", 404, [`GET ${NODE}/allocation`]],
    [
      "a group's port refuses even the physical network that it has",
      400,
      ["PATCH /v1/ports/$port", set("/physical_network", "public")],
      ["PATCH /v1/ports/$port", set("/portgroup_uuid", "$portgroup")],
      ["PATCH /v1/ports/$port", set("/physical_network", "public")],
    ],
    [
      "an inspection needs something to find its node by",
      400,
      ["POST /v1/continue_inspection", inventory("no address")],
    ],
    [
      "an inspection that no node waits for is not found",
      404,
      ["POST /v1/continue_inspection", inventory("$$mac")],
    ],
    [
      "an agent may call in service wait, with its node in the body",
      202,
      ["PATCH /rackwire/v1/settings", { open_ramdisk_routes: true }],
      ["POST /v1/heartbeat", { node_ident: "$waiting", ...HEARTBEAT }],
    ],
  ])("%s: %i", async (_rule, status, ...requests) => {
    const session = newSession();
    for (const request of requests.slice(0, -1)) await session.must(...request);
    expect((await session.send(...requests.at(-1))).status).toBe(status);
  });

  it("applies the boot mode's policy before its version", async () => {
    const { auth } = await createUser(rackwire, { system: true, roles: ["reader"] });
    const path = `/v1/nodes/${(await rackwire.enrol()).uuid}/states/boot_mode`;
    expect((await rackwire.request("PUT", path, { target: "uefi" }, { auth, version: "1.1" })).status).toBe(
      403,
    );
  });

  it("refuses an unknown query argument wherever upstream does", async () => {
    const session = newSession();
    const accepting = [];
    for (const { line, body } of operations.filter(({ line }) => !/\$(token|waiting)/.test(line))) {
      const { status } = await session.send(`${line}${line.includes("?") ? "&" : "?"}unknown=1`, body);
      if (status < 300) accepting.push(line);
      if (status < 300 && !line.startsWith("GET")) session.forget();
    }
    expect(accepting).toEqual(ANY_QUERY);
  });
});

it("finds the default conductor group's ports by its empty name", async () => {
  const session = newSession();
  const uuid = await session.fill("$port");
  expect((await session.must("GET /v1/ports?conductor_groups=")).body.ports).toContainEqual(
    expect.objectContaining({ uuid }),
  );
});

describe("provisioning", () => {
  const ACTIVE = ["manage", "adopt"];
  const service = (...service_steps) => ({ target: "service", service_steps });

  it.each([
    [
      "a failed service step calls for maintenance",
      [...ACTIVE, service(step("deploy.unknown"))],
      { provision_state: "service failed", maintenance: true, fault: "service failure" },
    ],
    [
      "a clean step serves as a service step",
      [...ACTIVE, service(BIOS_STEP)],
      { provision_state: "active", last_error: null },
    ],
    [
      "an abort that must wait is shown on the step",
      [...ACTIVE, service(step("vendor.trigger_servicewait")), "abort"],
      { provision_state: "service wait", service_step: { abort_after: true } },
    ],
    [
      "a deployment with its only step turned off fails",
      ["manage", "provide", { target: "active", deploy_steps: [deployStep("deploy.deploy", 0)] }],
      { provision_state: "deploy failed" },
    ],
  ])("%s", async (_rule, moves, outcome) => {
    expect(await rackwire.ok("GET", `/v1/nodes/${await nodeAfter(newSession(), moves)}`)).toMatchObject(
      outcome,
    );
  });

  it("validation covers the deploy templates that the instance asks for", async () => {
    const session = newSession();
    await make(session, "deploy_templates", {
      name: "CUSTOM_CORE",
      steps: [deployStep("deploy.deploy", 50)],
    });
    const id = await make(session, "nodes", { instance_info: { traits: ["CUSTOM_CORE"] } });
    await session.must(`PUT /v1/nodes/${id}/traits/CUSTOM_CORE`);
    expect((await rackwire.ok("GET", `/v1/nodes/${id}/validate`)).deploy).toEqual({
      result: false,
      reason: expect.stringContaining("core step"),
    });
  });
});
