import { expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const status = async (...request) => (await rackwire.request(...request)).status;
const at = (node, below = "") => `/v1/nodes/${node.uuid}${below}`;

test("traits are a set of at most 50", async () => {
  const node = await rackwire.enrol();
  await rackwire.ok("PUT", at(node, "/traits"), { traits: ["HW_CPU_X86_VMX", "CUSTOM_A", "CUSTOM_A"] });
  await rackwire.ok("DELETE", at(node, "/traits/HW_CPU_X86_VMX"));
  expect(await status("DELETE", at(node, "/traits/CUSTOM_B"))).toBe(404);
  expect(await status("PUT", at(node, "/traits/lower"))).toBe(400);
  expect(
    await status("PUT", at(node, "/traits"), { traits: Array.from({ length: 51 }, (_, n) => `CUSTOM_${n}`) }),
  ).toBe(400);
  expect(await rackwire.ok("GET", at(node, "/traits"))).toEqual({ traits: ["CUSTOM_A"] });
});

test("children are listed only on request, and outlive their parent", async () => {
  const parent = await rackwire.enrol({ name: "host", resource_class: "family" });
  const child = await rackwire.enrol({ parent_node: "host", resource_class: "family" });
  const listed = async (query = "") =>
    (await rackwire.ok("GET", `/v1/nodes?resource_class=family${query}`)).nodes.map(({ uuid }) => uuid);
  expect(await listed()).toEqual([parent.uuid]);
  expect(await listed("&include_children=true")).toEqual([parent.uuid, child.uuid]);
  expect((await rackwire.ok("GET", at(parent, "/children"))).children).toEqual([child.uuid]);
  expect(
    await status("POST", "/v1/nodes", { driver: "fake-hardware", parent_node: "host", owner: "other" }),
  ).toBe(400);
  await rackwire.ok("DELETE", at(parent));
  expect(await listed()).toEqual([child.uuid]);
});

test("a .json suffix means nothing before 1.91, unless it is part of the name", async () => {
  await rackwire.enrol({ name: "bare" });
  await rackwire.enrol({ name: "file.json" });
  const name = async (ident, version) =>
    (await rackwire.request("GET", `/v1/nodes/${ident}`, undefined, { version })).body.name;
  expect([await name("bare.json", "1.90"), await name("file.json", "1.90")]).toEqual(["bare", "file.json"]);
  expect([await name("bare.json", "1.91"), await name("file.json", "1.91")]).toEqual([
    undefined,
    "file.json",
  ]);
  const patch = [{ op: "add", path: "/extra/a", value: 1 }];
  expect((await rackwire.ok("PATCH", "/v1/nodes/file.json", patch, { version: "1.90" })).extra).toEqual({
    a: 1,
  });
});

test("a target RAID configuration is checked, kept and cleared", async () => {
  const node = await rackwire.enrol();
  const root = { raid_level: "1", size_gb: "MAX", is_root_volume: true };
  expect(await status("PUT", at(node, "/states/raid"), { logical_disks: [root, root] })).toBe(400);
  await rackwire.ok("PUT", at(node, "/states/raid"), { logical_disks: [root] });
  expect((await rackwire.ok("GET", at(node, "/states"))).target_raid_config).toEqual({
    logical_disks: [root],
  });
  await rackwire.ok("PUT", at(node, "/states/raid"), {});
  expect((await rackwire.ok("GET", at(node))).target_raid_config).toEqual({});
});

test("a console is refused where there is none, and blocks a change of driver while it is on", async () => {
  expect(
    await status("PUT", at(await rackwire.enrol({ driver: "ipmi" }), "/states/console"), { enabled: true }),
  ).toBe(400);
  const node = await rackwire.enrol();
  await rackwire.ok("PUT", at(node, "/states/console"), { enabled: "true" });
  expect(await rackwire.ok("GET", at(node, "/states/console"))).toEqual({
    console_enabled: true,
    console_info: {},
  });
  expect(
    await status("PATCH", at(node, "?reset_interfaces=true"), [
      { op: "add", path: "/driver", value: "ipmi" },
    ]),
  ).toBe(409);
});

test("what a driver cannot do is refused, or told in last_error where upstream accepts first", async () => {
  const node = await rackwire.enrol();
  expect((await rackwire.request("PUT", at(node, "/management/inject_nmi"))).error).toContain(
    "does not support inject_nmi",
  );
  expect(await status("PUT", at(node, "/states/boot_mode"), { target: "uefi" })).toBe(202);
  expect((await rackwire.ok("GET", at(node))).last_error).toContain("does not support set_boot_mode");
});

test("an indicator answers at both of its paths, and a vendor method with its result", async () => {
  const node = await rackwire.enrol();
  for (const path of ["led@system", "system/led"]) {
    expect(await rackwire.ok("GET", at(node, `/management/indicators/${path}`))).toEqual({ state: "on" });
  }
  const call = (bar) => rackwire.ok("POST", at(node, "/vendor_passthru?method=third_method_sync"), { bar });
  expect([await call("meow"), await call("woof")]).toEqual([true, false]);
});

test("network_data must have OpenStack's form", async () => {
  const link = { id: "eth0", type: "phy", ethernet_mac_address: "52:54:00:00:00:01", note: "kept" };
  const network_data = { links: [link], networks: [], services: [{ type: "dns", address: "192.0.2.53" }] };
  expect((await rackwire.enrol({ network_data })).network_data).toEqual(network_data);
  expect(
    await status("POST", "/v1/nodes", { driver: "fake-hardware", network_data: { links: [link] } }),
  ).toBe(400);
});

test("shards are counted", async () => {
  for (const shard of ["east", "east", "west"]) await rackwire.enrol({ shard });
  expect((await rackwire.ok("GET", "/v1/shards")).shards.slice(0, 2)).toEqual([
    { name: "east", count: 2 },
    { name: "west", count: 1 },
  ]);
});

test("deleting a node removes its port groups and volumes too", async () => {
  const { uuid: node_uuid } = await rackwire.enrol();
  const group = await rackwire.ok("POST", "/v1/portgroups", { node_uuid });
  await rackwire.ok("POST", "/v1/ports", {
    node_uuid,
    address: "52:54:00:00:00:09",
    portgroup_uuid: group.uuid,
  });
  await rackwire.ok("POST", "/v1/volume/connectors", { node_uuid, type: "iqn", connector_id: "iqn.x" });
  await rackwire.ok("POST", "/v1/volume/targets", {
    node_uuid,
    volume_type: "iscsi",
    volume_id: "v",
    boot_index: 0,
  });
  await rackwire.ok("DELETE", `/v1/nodes/${node_uuid}`);
  for (const path of ["ports", "portgroups", "volume/connectors", "volume/targets"]) {
    expect(Object.values(await rackwire.ok("GET", `/v1/${path}`))).toEqual([[]]);
  }
});
