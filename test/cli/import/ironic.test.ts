import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CREATED, mockIronic, sourceNode, sourceObject } from "../../support/mock-ironic.ts";
import { networkAdmin } from "../../support/network.ts";
import { launch } from "../../support/process.ts";
import { ADMIN_PASSWORD } from "../../support/rackwire.ts";
import { until, useSite } from "../../support/site.ts";
import { link, newMac, vlan } from "../../support/vifs.ts";

const MASK = "******";
const steps = [{ interface: "bios", step: "factory_reset", order: 1 }];
const site = useSite({ size: 2, settings: { power_sync_interval_seconds: 1 } });
const { rackwire } = site;

async function importFrom({ url }, ...more) {
  const { code, stdout, output } = await rackwire.command(
    "import",
    "ironic",
    "--from",
    url,
    "--json",
    ...more,
  );
  if (code === 1) throw new Error(output);
  return { code, ...JSON.parse(stdout) };
}
/** One batch, without the command. */
const post = async (kind, ...items) =>
  (await rackwire.ok("POST", "/rackwire/v1/import/ironic", { kind, items })).items;
const get = (path) => rackwire.ok("GET", `/v1/${path}`);
/** Each command also signs in, and a BMC tells its health. */
const changes = async () =>
  (await rackwire.changes()).filter(({ type }) => !/^identity.auth|health$/.test(type));
const fieldsOf = ({ dropped }) => dropped.map(({ field }) => field);

function file(name, content) {
  const path = join(rackwire.state, name);
  writeFileSync(path, content);
  return path;
}

test("a deployed machine arrives untouched, as its dry run said, and can be undeployed after a resume", async () => {
  const machine = site.takeMachine();
  const chassis = sourceObject({ description: "Rack 7" });
  const allocation = sourceObject({ name: "web", state: "active", resource_class: "gold" });
  const node = sourceNode({
    name: machine.name,
    driver: "redfish",
    driver_info: { ...machine.driverInfo, redfish_password: MASK },
    provision_state: "active",
    power_state: "power on",
    automated_clean: false,
    chassis_uuid: chassis.uuid,
    instance_uuid: allocation.uuid,
    allocation_uuid: allocation.uuid,
    instance_info: { image_source: "http://images.example/a", configdrive: MASK },
    driver_internal_info: { agent_secret_token: MASK, instance_script: true, is_whole_disk_image: true },
    traits: ["CUSTOM_A"],
  });
  const node_uuid = node.uuid;
  const spare = sourceNode({ name: "spare" });
  const bond = sourceObject({ node_uuid, name: "bond0" });
  const source = await mockIronic({
    chassis: [chassis],
    runbooks: [sourceObject({ name: "reset", steps })],
    nodes: [sourceNode({ name: "dpu", parent_node: spare.uuid }), node, spare],
    portgroups: [bond],
    ports: [sourceObject({ node_uuid, address: machine.mac, portgroup_uuid: bond.uuid })],
    "volume/connectors": [sourceObject({ node_uuid, type: "iqn", connector_id: "iqn.a" })],
    "volume/targets": [sourceObject({ node_uuid, volume_type: "iscsi", volume_id: "v", boot_index: 1 })],
    allocations: [{ ...allocation, node_uuid }],
    [`nodes/${node_uuid}/history`]: [1, 2, 3].map((event) => sourceObject({ event: `Event ${event}` })),
    [`nodes/${node_uuid}/bios`]: [{ name: "Cores", value: "8", created_at: CREATED }],
    [`nodes/${node_uuid}/firmware`]: [{ component: "bmc", initial_version: "1", current_version: "2" }],
    [`nodes/${node_uuid}/inventory`]: '{"inventory": {"mhz": 2400.0, "wwn": 18446744073709551615}}',
  });
  const password = machine.driverInfo.redfish_password;
  const secrets = ["--secrets", file("secrets.yaml", `${machine.name}: '${password}'\n`)];

  const before = await changes();
  const foreseen = await importFrom(source, ...secrets, "--dry-run");
  expect(await changes()).toEqual(before);
  const report = await importFrom(source, ...secrets);
  expect(foreseen).toEqual({ ...report, dry_run: true });
  expect(report.code).toBe(2);
  expect(report.items.map(fieldsOf)).toEqual([["instance_info.configdrive"]]);
  expect(Object.values(report.counts).map(({ created }) => created)).toEqual([
    1, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1,
  ]);

  const { links: _links, instance_info: _instance, driver_internal_info: _internal, ...same } = node;
  const arrived = await get(`nodes/${node_uuid}`);
  expect(arrived).toMatchObject(same);
  expect(arrived.instance_info).toEqual({ image_source: "http://images.example/a" });
  expect(arrived.driver_internal_info).toEqual({ is_whole_disk_image: true });
  expect((await get(`nodes/${node_uuid}/history`)).history).toHaveLength(3);
  expect((await rackwire.request("GET", `/v1/nodes/${node_uuid}/inventory`)).text).toContain(
    '{"mhz":2400.0,"wwn":18446744073709551615}',
  );
  expect(await rackwire.ok("GET", "/rackwire/v1/epoch")).toMatchObject({ observing: true });

  const imported = await changes();
  const again = await importFrom(source);
  expect(Object.values(again.counts).map(({ unchanged }) => unchanged)).toEqual([
    1, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1,
  ]);
  expect(await changes()).toEqual(imported);
  expect(site.trace.filter(({ name }) => name === machine.name)).toEqual([]);
  expect(source.requests.every(({ method }) => method === "GET")).toBe(true);
  expect(JSON.stringify([report, await rackwire.changes()])).not.toContain(`"${password}"`);

  const { id } = await rackwire.ok("GET", "/rackwire/v1/epoch");
  await rackwire.ok("POST", "/rackwire/v1/epoch/resume", { id });
  expect(await rackwire.provision(node_uuid, "deleted")).toMatchObject({
    provision_state: "available",
    power_state: "power off",
    last_error: null,
    allocation_uuid: null,
  });
});

test("the report names what an older Ironic's objects lack, in text that cannot steer a terminal", async () => {
  const taken = await rackwire.enrol({ name: "taken", driver: "redfish" });
  const busy = sourceNode({ name: "busy\x1b[2J", provision_state: "clean wait" });
  const old = sourceNode({ name: "old", driver: "ipmi", deploy_interface: "iscsi", boot_interface: "pxe" });
  const nodes = [busy, old, sourceNode({ name: "taken" }), sourceNode({ name: "hp", driver: "ilo" })];
  const ports = [sourceObject({ node_uuid: busy.uuid, address: "52:54:00:00:00:09" })];
  const source = await mockIronic({ nodes, ports, runbooks: 404 }, { version: 58 });

  const { code, stdout } = await rackwire.command("import", "ironic", "--from", source.url);
  expect(code).toBe(2);
  for (const part of [
    `node busy?[2J (${busy.uuid}): not carried. It is in the state "clean wait"`,
    "without deploy_interface: Rackwire's ipmi has no deploy interface iscsi. The node has direct instead.",
    `Its name is taken: ${taken.uuid} has the same`,
    "Rackwire has no driver ilo",
    `Its node ${busy.uuid} was not carried`,
  ])
    expect(stdout).toContain(part);
  expect(stdout).toMatch(/^node +1 +0 +0 +0 +3$/m);
  expect(stdout).toMatch(/that the source has not.*taken/);
  expect(await get("nodes/old")).toMatchObject({ boot_interface: "ipxe", deploy_interface: "direct" });
});

test("a cloud's projects come along by id, and one item that Rackwire refuses costs only itself", async () => {
  const project = (id, name) => ({ id, name, domain_id: "lab", parent_id: "lab", enabled: true, tags: [] });
  const deep = JSON.parse(`${'{"a":'.repeat(30)}1${"}".repeat(30)}`);
  const chassis = [sourceObject(), sourceObject({ extra: deep }), sourceObject()];
  const projects = [
    project("p1", "blue"),
    { ...project("p2", "admin"), domain_id: "default", parent_id: null },
  ];
  const domains = [{ id: "lab", name: "Lab", enabled: true }];
  const source = await mockIronic({ domains, projects, chassis }, { password: "0123" });
  const auth = { auth_url: `${source.url}/v3`, username: "mover", password: "0123", system_scope: "all" };
  const own = {
    auth_type: "http_basic",
    endpoint: rackwire.url,
    username: "admin",
    password: ADMIN_PASSWORD,
  };
  const env = {
    OS_CLIENT_CONFIG_FILE: file("both.yaml", JSON.stringify({ clouds: { old: { auth }, rackwire: own } })),
  };

  const { stdout } = await launch("rackwire", ["import", "ironic", "--from", "old", "--json"], { env }).ended;
  const { counts, items, notes } = JSON.parse(stdout);
  expect(counts).toMatchObject({ project: { created: 2 }, chassis: { created: 2, skipped: 1 } });
  expect(items.at(-1)).toMatchObject({
    id: chassis[1].uuid,
    reason: expect.stringContaining("nested deeper"),
  });
  expect(notes.join()).toContain("Users, passwords");
  expect((await rackwire.ok("GET", "/v3/projects/p1")).project).toMatchObject({
    name: "blue",
    domain_id: "lab",
  });
  expect((await rackwire.ok("GET", "/v3/projects/p2")).project.name).toBe("admin-imported");
});

test("a later import follows the source, unless the object was changed in Rackwire", async () => {
  const allocation = sourceObject({ state: "active" });
  const held = { instance_uuid: allocation.uuid, allocation_uuid: allocation.uuid };
  const [followed, edited] = [sourceNode({ name: "followed", ...held }), sourceNode({ name: "edited" })];
  await post("node", followed, edited);
  await post("allocation", { ...allocation, node_uuid: followed.uuid });
  await rackwire.ok("PATCH", "/v1/nodes/edited", [{ op: "add", path: "/description", value: "Mine" }]);

  const updated_at = "2025-01-01T00:00:00.000000+00:00";
  expect(await post("node", { ...followed, updated_at })).toMatchObject([{ outcome: "unchanged" }]);
  const released = { ...followed, name: "renamed", instance_uuid: null, allocation_uuid: null, updated_at };
  const successor = sourceNode({ name: "followed" });
  expect(await post("node", released, successor, { ...edited, shard: "east" })).toMatchObject([
    { outcome: "updated" },
    { outcome: "created" },
    { outcome: "kept", reason: "It was changed in Rackwire, and differs in description, shard." },
  ]);
  expect(await get("nodes/renamed")).toMatchObject({
    allocation_uuid: null,
    created_at: CREATED,
    updated_at,
  });
  expect((await rackwire.request("GET", `/v1/allocations/${allocation.uuid}`)).status).toBe(404);
  expect(await get("nodes/edited")).toMatchObject({ description: "Mine", shard: null });
  expect(await post("node", { ...released, shard: "west" })).toMatchObject([{ outcome: "updated" }]);
});

test("a node that has become busy is named as out of date in Rackwire, and a new busy one is not", async () => {
  const node = sourceNode({ name: "outdated" });
  await post("node", node);
  const nodes = [node, sourceNode()].map((each) => ({ ...each, provision_state: "deploying" }));
  const { notes } = await importFrom(await mockIronic({ nodes }));
  expect(notes).toContainEqual(expect.stringMatching(/1 node only as of an earlier import.*: outdated$/));
});

test("what Rackwire reads from a BMC while it observes does not count as a change in Rackwire", async () => {
  const node = sourceNode({ driver: "redfish", driver_info: site.takeMachine().driverInfo });
  await post("node", node);
  await until(async () => (await get(`nodes/${node.uuid}`)).power_state);
  expect(await post("node", node)).toMatchObject([{ outcome: "unchanged" }]);
  expect(await post("node", { ...node, provision_state: "active" })).toMatchObject([{ outcome: "updated" }]);
});

test("no mask is stored, wherever it is", async () => {
  const driver_info = { ipmi_password: MASK, kernel_append_params: `a password=${MASK}`, ipmi_username: "u" };
  const node = sourceNode({ driver_info });
  const [arrived] = await post("node", node);
  expect(fieldsOf(arrived)).toEqual(["driver_info.ipmi_password", "driver_info.kernel_append_params"]);
  expect((await get(`nodes/${node.uuid}`)).driver_info).toEqual({ ipmi_username: "u" });

  const step = { interface: "bios", step: "factory_reset", priority: 1, args: { password: MASK, keep: 1 } };
  const [template] = await post("deploy_template", sourceObject({ name: "CUSTOM_T", steps: [step] }));
  expect(fieldsOf(template)).toEqual(["steps.0.args.password"]);
  expect((await get("deploy_templates/CUSTOM_T")).steps[0].args).toEqual({ keep: 1 });
});

const actions = [{ op: "log", args: ["seen"] }];

test.each([
  ["node", sourceNode({ name: "detail" }), "reserved"],
  ["node", sourceNode({ uuid: "../x" }), "Invalid uuid"],
  ["node", sourceNode({ provision_state: "constructor" }), "no such state"],
  ["node", sourceNode({ target_power_state: "power on" }), "changing its power"],
  ["node", sourceNode({ properties: { memory_mb: -1 } }), "Invalid properties"],
  ["node", sourceNode({ traits: ["lower"] }), "expected a standard trait"],
  ["node", sourceNode({ created_at: "yesterday" }), "Invalid created_at"],
  ["node", sourceNode({ storage_interface: "cinder" }), "change it to one of: noop, fake, external"],
  ["node", sourceNode({ chassis_uuid: randomUUID() }), "Its chassis"],
  [
    "node",
    sourceNode({ driver_info: { content: "** Redacted - requires a rule **" } }),
    "hides its driver_info",
  ],
  ["node", sourceNode({ uuid: { toString: 1 }, chassis_uuid: { toString: 1 } }), "Invalid uuid"],
  ["port", sourceObject({ node_uuid: randomUUID(), address: "none" }), "Invalid address"],
  ["allocation", sourceObject({ state: "allocating" }), "still looking"],
  ["runbook", sourceObject({ name: "twice", steps: [...steps, ...steps] }), "Duplicate steps"],
  ["inspection_rule", sourceObject({ sensitive: true, actions: null }), "It is sensitive"],
  [
    "inspection_rule",
    sourceObject({ actions, conditions: [{ op: "matches", args: ["a", "("] }] }),
    "Invalid regex",
  ],
  ["bios", { node_uuid: { toString: 1 } }, "Invalid node_uuid"],
])("a bad %s is not carried (%#)", async (kind, item, reason) => {
  expect(await post(kind, item)).toMatchObject([
    { outcome: "skipped", reason: expect.stringContaining(reason) },
  ]);
});

test("a document cannot set what Rackwire keeps to itself", async () => {
  const node = sourceNode({ work_bridge: "a", config_drive: "other/key", revision: 3, reservation: "old" });
  expect(fieldsOf((await post("node", node))[0]).sort()).toEqual(["config_drive", "revision", "work_bridge"]);
  expect(await get(`nodes/${node.uuid}`)).toMatchObject({ reservation: null });
});

test("a node's history keeps its newest events, and the rest do not come back", async () => {
  const node = sourceNode();
  await post("node", node);
  const list = Array.from({ length: 302 }, (_, at) =>
    sourceObject({ event: `${at}`, created_at: new Date(at * 1000).toISOString() }),
  );
  const record = { node_uuid: node.uuid, list };
  expect(await post("history", record)).toMatchObject([
    { outcome: "created", dropped: [{ field: "older events" }] },
  ]);
  expect(await post("history", record)).toMatchObject([{ outcome: "unchanged" }]);
  const { history } = await get(`nodes/${node.uuid}/history`);
  expect([history.length, history[0].event]).toEqual([300, "2"]);
});

test("what a switch carries for a deployed node is recorded, once its Neutron port is there", async () => {
  const neutron = await networkAdmin(rackwire);
  const node = sourceNode({ provision_state: "active", network_interface: "neutron" });
  const vif = await neutron.create("ports", { network_id: (await vlan(neutron)).id });
  const port = sourceObject({
    node_uuid: node.uuid,
    address: newMac(),
    local_link_connection: link("Eth1"),
    internal_info: { tenant_vif_port_id: vif.id },
  });
  const source = await mockIronic({ nodes: [node], ports: [port] });
  expect((await importFrom(source)).items).toMatchObject([
    { kind: "switch_port", outcome: "skipped", reason: expect.stringContaining("import neutron") },
  ]);
  expect(await get(`nodes/${node.uuid}/vifs`)).toEqual({ vifs: [{ id: vif.id }] });

  await neutron.update("ports", vif.id, { "binding:vnic_type": "baremetal", "binding:host_id": node.uuid });
  expect(await importFrom(source)).toMatchObject({ code: 0, counts: { switch_port: { created: 1 } } });
  const item = { node_uuid: node.uuid, port_uuid: port.uuid, ports: [port] };
  expect(await post("switch_port", item)).toMatchObject([{ outcome: "unchanged" }]);
});
