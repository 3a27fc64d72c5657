/** What a column's header, or a key of a node, stands for. */
import { driverProperties } from "../../src/baremetal/drivers/driver-info.ts";
import { NODE_DOCUMENTS, nodeFields, squeezed } from "./fields.ts";

export type NodeDocument = (typeof NODE_DOCUMENTS)[number];

export type Column =
  | { to: "field" | "bmc" | "bifrost"; key: string }
  | { to: NodeDocument; key?: string }
  | { to: "nic"; key: string; number: number }
  | { to: "traits" | "ports" | "portgroups"; key?: never };

export const DRIVER_KEYS = Object.keys({ ...driverProperties("redfish"), ...driverProperties("ipmi") });

/** Variables of Bifrost's playbooks, which Ironic never saw. */
const BIFROST_KEYS = `host_groups ipv4_address provisioning_ipv4_address ipv4_subnet_mask ipv4_gateway
  ipv4_nameserver ipv4_interface_mac network_mtu vlan_id node_network_data addressing_mode ansible_ssh_host
  inventory_dhcp inventory_dns flavor type`.split(/\s+/);

const COLUMNS = new Map<string, Column>();

function define(column: Column, ...names: string[]): void {
  for (const name of names) COLUMNS.set(squeezed(name), column);
}

const ofBmc = (...words: string[]) => ["bmc", "management"].flatMap((bmc) => words.map((word) => bmc + word));

for (const key of Object.keys(nodeFields)) define({ to: "field", key }, key);
for (const key of DRIVER_KEYS) define({ to: "driver_info", key }, key);
for (const key of BIFROST_KEYS) define({ to: "bifrost", key }, key);
for (const to of [...NODE_DOCUMENTS, "traits", "ports", "portgroups"] as const) define({ to }, to);
for (const key of ["cpus", "memory_mb", "local_gb", "cpu_arch", "capabilities", "vendor"])
  define({ to: "properties", key }, key);
define({ to: "ports" }, "nics");
define({ to: "field", key: "name" }, "hostname", "node", "node_name");
define({ to: "field", key: "driver" }, "hardware_type");
define({ to: "field", key: "owner" }, "project");
define({ to: "bmc", key: "address" }, "bmc", ...ofBmc("address", "ip", "ip_address", "host", "url"));
define({ to: "bmc", key: "username" }, "username", "user", ...ofBmc("username", "user"));
define({ to: "bmc", key: "password" }, "password", ...ofBmc("password", "pass"));
define({ to: "bmc", key: "credential" }, "bmc_credential");
define({ to: "properties", key: "memory_mb" }, "ram_mb");
define({ to: "properties", key: "local_gb" }, "disk_gb");
define({ to: "properties", key: "cpu_arch" }, "arch");
define({ to: "driver_info", key: "deploy_kernel" }, "ipa_kernel_url");
define({ to: "driver_info", key: "deploy_ramdisk" }, "ipa_ramdisk_url");

/** These may carry a number, as in `mac2` and `switch_port2`. */
const NIC_COLUMNS = new Map(
  Object.entries({
    address: ["mac", "macs", "macaddress", "macaddresses", "nicmac"],
    switch_id: ["switchid"],
    port_id: ["switchport", "portid"],
    switch_info: ["switchinfo"],
    physical_network: ["physicalnetwork"],
    pxe_enabled: ["pxeenabled"],
  }).flatMap(([key, names]) => names.map((name) => [name, key] as const)),
);

export function columnOf(header: string): Column | undefined {
  const name = squeezed(header);
  const [, before = "", after] = /^([^./]+)[./](.+)$/.exec(header.trim()) ?? [];
  const to = NODE_DOCUMENTS.find((each) => squeezed(each) === squeezed(before));
  if (to && after) return { to, key: after.trim() };
  const key = NIC_COLUMNS.get(name.replace(/\d{1,2}/, ""));
  return (
    COLUMNS.get(name) ?? (key ? { to: "nic", key, number: Number(/\d+/.exec(name)?.[0] ?? 1) } : undefined)
  );
}

export const isSecret = (key: string | undefined): boolean => /password|secret|kg_key/i.test(key ?? "");
