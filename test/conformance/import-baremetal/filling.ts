/** Fills the real Ironic with every kind of object, and a node in each state in which one can rest. */
import { LabError } from "../../lab/lab-error.ts";
import { settle } from "../baremetal/settling.ts";
import { at, type Server, succeeded } from "../differential/server.ts";

export function caller(server: Server) {
  return async (method: string, path: string, body?: unknown): Promise<unknown> => {
    const request = { method, path: `/v1/${path}`, version: "latest", body };
    const answer = await server.send(request);
    if (!succeeded(answer)) throw new LabError(`${method} ${path}: ${JSON.stringify(answer.body)}`);
    await settle(server, request, answer);
    return answer.body;
  };
}

/** What the source masks, but for the config drive. */
export const SECRETS = `
deployed: 'fake secret'
rack-ipmi: 'ipmi secret'
'*':
  redfish_password: 'redfish secret'
CUSTOM_RAID:
  steps.0.args.password: 'step secret'
00000000-0000-4000-8000-0000000000aa:
  properties.auth_password: 'chap secret'
`;

export async function fill(server: Server): Promise<void> {
  const call = caller(server);
  const post = async (path: string, body: unknown) => at(await call("POST", path, body), "uuid");
  const verb = (name: string, target: string, more = {}) =>
    call("PUT", `nodes/${name}/states/provision`, { target, ...more });
  async function node(name: string, verbs: string[], fields = {}) {
    const uuid = await post("nodes", { name, driver: "fake-hardware", ...fields });
    for (const target of verbs) await verb(name, target);
    return uuid;
  }
  const set = (name: string, fields: object) =>
    call(
      "PATCH",
      `nodes/${name}`,
      Object.entries(fields).map(([field, value]) => ({ op: "add", path: `/${field}`, value })),
    );

  const chassis_uuid = await post("chassis", { description: "Rack 7", extra: { row: "B" } });
  await post("chassis", '{"extra": {"float": 1.0, "large": 18446744073709551615, "stars": "******"}}');
  const node_uuid = await node("deployed", ["manage", "provide"], {
    chassis_uuid,
    description: "Zürich ☃",
    resource_class: "gold",
    owner: "project-a",
    lessee: "project-b",
    shard: "east",
    automated_clean: false,
    properties: { cpus: 8, memory_mb: 4096, capabilities: "boot_mode:uefi" },
    driver_info: { ipmi_username: "root", ipmi_password: "fake secret" },
    extra: { nested: { list: [1, null, "x"] } },
  });
  await call("PUT", "nodes/deployed/traits", { traits: ["CUSTOM_RAID", "HW_CPU_X86_VMX", "CUSTOM_A"] });
  await call("PUT", "nodes/deployed/states/raid", { logical_disks: [{ size_gb: 100, raid_level: "1" }] });
  await call("PUT", "nodes/deployed/states/power", { target: "power off" });
  const link = { switch_id: "0a:00:00:00:00:01", port_id: "Eth1/1", switch_info: "tor" };
  await post("ports", { node_uuid, address: "52:54:00:00:00:01", name: "eth0", local_link_connection: link });
  const bond = { name: "bond0", address: "52:54:00:00:00:02", mode: "802.3ad", properties: { miimon: 100 } };
  const portgroup_uuid = await post("portgroups", { node_uuid, ...bond });
  for (const address of ["52:54:00:00:00:02", "52:54:00:00:00:03"])
    await post("ports", {
      node_uuid,
      address,
      portgroup_uuid,
      physical_network: "public",
      pxe_enabled: false,
    });
  await post("volume/connectors", { node_uuid, type: "iqn", connector_id: "iqn.2026-01.example:1" });
  await post("volume/targets", {
    uuid: "00000000-0000-4000-8000-0000000000aa",
    node_uuid,
    volume_type: "iscsi",
    volume_id: "volume-1",
    boot_index: 0,
    properties: { target_lun: 1, auth_password: "chap secret" },
  });
  await post("allocations", { name: "web", resource_class: "gold", traits: ["CUSTOM_A"], extra: { a: 1 } });
  await post("allocations", { name: "unlucky", resource_class: "none-such" });
  await set("deployed", { "instance_info/image_source": "http://images.example/a", instance_name: "web" });
  await verb("deployed", "active", { configdrive: { user_data: "#cloud-config" } });
  await set("deployed", { protected: true, protected_reason: "In use" });

  await node("adopted-later", []);
  await node("child", ["manage"], { parent_node: node_uuid, owner: "project-a" });
  await set("adopted-later", { parent_node: await node("parent", ["manage", "inspect"]) });
  await node("free", ["manage", "provide"], { resource_class: "silver", shard: "west" });
  await node("rescued", ["manage", "provide", "active"]);
  await verb("rescued", "rescue", { rescue_password: "rescue secret" });
  await node("used", ["manage", "provide", "active", "deleted"]);
  await node("broken", ["manage"]);
  await verb("broken", "clean", { clean_steps: [{ interface: "deploy", step: "unknown" }] });
  await node("resting", ["manage"], { retired: true, retired_reason: "Old", network_interface: "flat" });
  await call("PUT", "nodes/resting/maintenance", { reason: "Fan" });
  await call("PUT", "nodes/resting/states/console", { enabled: true });
  await node("busy", []);
  await post("nodes", { driver: "fake-hardware" });
  const ipmi = { ipmi_address: "192.0.2.7", ipmi_username: "root", ipmi_password: "ipmi secret" };
  await node("rack-ipmi", [], { driver: "ipmi", driver_info: ipmi });
  for (const driver of ["redfish", "idrac"]) {
    const driver_info = { redfish_address: "https://192.0.2.8", redfish_password: "redfish secret" };
    await node(`rack-${driver}`, [], { driver, driver_info });
  }

  const step = { interface: "bios", step: "apply_configuration", args: { password: "step secret", a: [1] } };
  await post("deploy_templates", { name: "CUSTOM_RAID", steps: [{ ...step, priority: 5 }], extra: { b: 2 } });
  const steps = [{ interface: "bios", step: "factory_reset", order: 1 }];
  await post("runbooks", { name: "reset", description: "Reset", steps, owner: "project-a" });
  await call("PUT", "runbooks/reset/traits", { traits: ["CUSTOM_B", "CUSTOM_A"] });
  await post("runbooks", { name: "CUSTOM_OPEN", steps, public: true, disable_ramdisk: true });
  const actions = [{ op: "set-attribute", args: ["/extra/seen", true] }];
  const conditions = [
    { op: "matches", args: ["{inventory[hostname]}", "^a.*"] },
    { op: "!is-empty", args: { value: "{item}" }, loop: ["a", "b"], multiple: "all" },
  ];
  await post("inspection_rules", { description: "Plain", priority: 7, conditions, actions });
  await post("inspection_rules", { description: "Sensitive", sensitive: true, conditions, actions });
}
