/** Machines that boot before anybody has enrolled them. */
import { beforeAll, expect, test } from "vitest";
import { NO_ANSWER, post, report } from "../support/inspection.ts";
import { until, useSite } from "../support/site.ts";

const site = useSite({ size: 3, settings: { auto_discovery: true, auto_discovery_max_nodes: 3 } });
const { rackwire } = site;

const script = async (path) => (await fetch(site.bootUrl + path)).text();
const nodeWith = (mac) =>
  until(async () => {
    const [port] = (await rackwire.ok("GET", `/v1/ports/detail?address=${mac}`)).ports;
    return port && rackwire.ok("GET", `/v1/nodes/${port.node_uuid}`);
  });
const count = async () => (await rackwire.ok("GET", "/v1/nodes")).nodes.length;

beforeAll(() => until(async () => (await script("/boot.ipxe")).includes("/discover/")));

test("an unknown machine that is switched on becomes an inspected node, which a rule makes ready to manage", async () => {
  const machine = site.takeMachine();
  await rackwire.ok("POST", "/v1/inspection_rules", {
    sensitive: true,
    conditions: [{ op: "one-of", args: [machine.mac, "{plugin_data[macs]}"] }],
    actions: [{ op: "set-attribute", args: ["/driver_info", machine.driverInfo] }],
  });
  await machine.restart();
  const node = await nodeWith(machine.mac);
  expect(node).toMatchObject({
    provision_state: "enroll",
    driver: "redfish",
    last_error: null,
    properties: { cpus: 8, memory_mb: 16_384, local_gb: 479 },
  });
  expect((await rackwire.ok("GET", `/v1/nodes/${node.uuid}/inventory`)).plugin_data.auto_discovered).toBe(
    true,
  );
  expect((await rackwire.provision(node.uuid, "manage")).provision_state).toBe("manageable");
});

test("a machine with any enrolled address does not boot the agent", async () => {
  const { mac } = await site.enrol();
  expect(await script("/discover/02-00-00-00-01-01")).toContain("ipa-inspection-collectors=default,logs");
  expect(await script(`/discover/02-00-00-00-01-01_${mac.replaceAll(":", "-")}`)).not.toContain("kernel");
  expect(await post(site, report(["02:00:00:00:01:01", mac]))).toMatchObject(NO_ANSWER);
});

test("only a bridge can report a machine", async () => {
  expect(await post(site, report(["02:00:00:00:02:01"]), { origin: rackwire.url })).toMatchObject(NO_ANSWER);
});

test("callbacks that are repeated, even at once, make one node", async () => {
  const before = await count();
  const sent = report(["02:00:00:00:03:01", "02:00:00:00:03:02"]);
  await Promise.all([1, 2, 3, 4].map(() => post(site, sent)));
  await nodeWith("02:00:00:00:03:02");
  expect(await post(site, sent)).toMatchObject(NO_ANSWER);
  expect(await count()).toBe(before + 1);
});

test("a flood of made-up machines stops at the limit", async () => {
  const before = await count();
  const answers = await Promise.all(
    [1, 2, 3, 4, 5, 6].map((at) => post(site, report([`02:00:00:00:04:0${at}`]))),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([202, 202, 429, 429, 429, 429]);
  expect(await count()).toBe(before + 2);
});

test("a node with no port boots as an unknown machine does, and is known by its BMC's address", async () => {
  const machine = site.takeMachine();
  await rackwire.enrol({
    name: machine.name,
    driver: "redfish",
    driver_info: { ...machine.driverInfo, ipmi_address: "192.0.2.78" },
    inspect_interface: "agent",
    management_interface: "noop",
  });
  await rackwire.provision(machine.name, "manage");
  machine.fault = "no-boot";
  await site.begin(machine, "inspect");
  await until(async () => (await site.node(machine)).provision_state === "inspect wait");
  expect(machine.power).toBe("on");
  expect(await script(`/discover/${machine.mac.replaceAll(":", "-")}`)).toContain("kernel");
  const sent = report([machine.mac]);
  sent.inventory.bmc_address = "192.0.2.78";
  await post(site, sent);
  expect((await nodeWith(machine.mac)).name).toBe(machine.name);
  await until(async () => (await site.node(machine)).provision_state === "manageable");
  expect(machine.power).toBe("off");
});
