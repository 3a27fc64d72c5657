/** The northbound tables that Rackwire writes: what names a row, and which rows are its own. */
import type { Cell } from "./ovn.ts";

/** A row's columns, references aside. An optional column is its atom, or absent or `[]` when it has none. */
export type Columns = Record<string, Cell | undefined>;

export interface OvnTable {
  key(columns: Columns): string;
  /** A child whose key is unique in the whole table, so that other rows can refer to it. */
  global?: true;
  /** Whether a row that nothing wants may be deleted. A child counts only while an own row holds it. */
  isOurs(columns: Columns): boolean;
  /** Columns that OVN itself writes. Every other column of an own row is held to what is wanted. */
  leftAlone?: string[];
  /** Of the wanted cell, with what is as good in the found row, and in use. Anything will do there if it stays the same. */
  keeping?: Record<string, (wanted: Cell, found: Cell | undefined) => Cell>;
  /** The wanted columns without what would do harm on an OVN with this version of the schema. */
  fitTo?(version: string, columns: Record<string, Cell>): Record<string, Cell>;
}

function externalId({ external_ids }: Columns, key: string): string | undefined {
  if (typeof external_ids !== "object" || Array.isArray(external_ids)) return undefined;
  return Object.hasOwn(external_ids, key) ? String(external_ids[key]) : undefined;
}

export const DROP_GROUP = "neutron_pg_drop";

const OWN = "rackwire:owned";
/** The `external_ids` of rows that Neutron leaves unmarked, which could not be told from an operator's. */
export const OWN_MARK = { [OWN]: "true" };

/** The version of the northbound schema that came with OVN 23.06. */
export const OVN_23_06 = "7.0.4";

export const isBefore = (version: string, other: string): boolean =>
  version.localeCompare(other, "en", { numeric: true }) < 0;

type Test = OvnTable["isOurs"];

const UUID = "[0-9a-f]{8}([-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}";

const text = (cell: Cell | undefined) => String(cell ?? "");
const by =
  (...names: string[]) =>
  (columns: Columns) =>
    names.map((name) => text(columns[name])).join(" ");
const byName = by("name");

const marked =
  (...keys: string[]): Test =>
  (columns) =>
    keys.some((key) => externalId(columns, key) !== undefined);
const either =
  (...tests: Test[]): Test =>
  (columns) =>
    tests.some((test) => test(columns));
const partOfItsHolder: Test = () => true;

function shaped(column: string, pattern: string): Test {
  const shape = new RegExp(`^${pattern}$`);
  return (columns) => shape.test(text(columns[column]));
}

/** Before OVN 23.06, a DHCPv6 boot file is an unknown option, for which the port would get no lease at all. */
const withoutUnknownOptions: OvnTable["fitTo"] = (version, columns) => {
  const { cidr, options } = columns;
  if (!text(cidr).includes(":") || !isBefore(version, OVN_23_06) || typeof options !== "object")
    return columns;
  const known = Object.entries(options).filter(([name]) => !name.startsWith("bootfile_name"));
  return { ...columns, options: Object.fromEntries(known) };
};

const isMac = (atom: unknown) => /^[0-9a-f][02468ace](:[0-9a-f]{2}){5}$/i.test(String(atom));

/** Neutron draws it at random, and clients renew their leases with the server that they know. */
function withServerMac(wanted: Cell, found: Cell | undefined): Cell {
  if (typeof wanted !== "object" || typeof found !== "object") return wanted;
  if (Array.isArray(wanted) || Array.isArray(found)) return wanted;
  const keys = ["server_mac", "server_id"].filter((key) => isMac(wanted[key]) && isMac(found[key]));
  return { ...wanted, ...Object.fromEntries(keys.map((key) => [key, String(found[key])])) };
}

/** A row comes after all those that it can refer to or be held by. */
export const ovnTables: Record<string, OvnTable> = {
  DHCP_Options: {
    key: (columns) => [externalId(columns, "subnet_id"), externalId(columns, "port_id")].join(" ").trim(),
    isOurs: marked("neutron:network_id", "neutron:revision_number"),
    keeping: { options: withServerMac },
    fitTo: withoutUnknownOptions,
  },
  DNS: {
    key: (columns) => externalId(columns, "ls_name") ?? "",
    isOurs: (columns) => externalId(columns, "ls_name")?.startsWith("neutron-") ?? false,
  },
  Load_Balancer: {
    key: byName,
    isOurs: (columns) => externalId(columns, "neutron:device_owner") === "port_forwarding_plugin",
  },
  HA_Chassis_Group: {
    key: byName,
    isOurs: either(marked("neutron:availability_zone_hints"), shaped("name", `neutron-(extport-)?${UUID}`)),
  },
  HA_Chassis: { key: by("chassis_name"), isOurs: partOfItsHolder },
  Meter: {
    key: byName,
    isOurs: (columns) => externalId(columns, "neutron:device_owner") === "logging-plugin",
  },
  Meter_Band: { key: by("action"), isOurs: partOfItsHolder },
  Address_Set: { key: byName, isOurs: marked("neutron:address_group_id") },
  BFD: {
    key: by("logical_port", "dst_ip"),
    isOurs: marked(OWN),
    leftAlone: ["status"],
  },
  Logical_Switch: { key: byName, isOurs: marked("neutron:network_name") },
  Logical_Switch_Port: {
    key: byName,
    global: true,
    isOurs: either(
      marked("neutron:network_name", "neutron:provnet-physical-network"),
      shaped("name", `provnet-${UUID}`),
    ),
    leftAlone: ["up", "dynamic_addresses"],
  },
  QoS: {
    key: by("direction", "priority", "match"),
    isOurs: marked("neutron:port_id", "neutron:fip_id", "neutron:router_id"),
  },
  Port_Group: {
    key: byName,
    isOurs: either(marked("neutron:security_group_id"), shaped("name", DROP_GROUP)),
  },
  ACL: {
    key: by("direction", "priority", "match"),
    // Neutron's logged drops have only their log's name.
    isOurs: either(marked("neutron:security_group_rule_id", OWN), shaped("name", `neutron-${UUID}`)),
    // Connections that are open carry the label with which they began.
    keeping: { label: (wanted, found) => (wanted && found) || wanted },
  },
  Logical_Router: { key: byName, isOurs: marked("neutron:router_name") },
  Logical_Router_Port: {
    key: byName,
    global: true,
    isOurs: marked("neutron:router_name"),
    leftAlone: ["status", "ipv6_prefix"],
  },
  Logical_Router_Static_Route: {
    key: by("ip_prefix", "nexthop", "output_port"),
    isOurs: marked("neutron:is_static_route", "neutron:is_ext_gw"),
  },
  NAT: {
    key: by("type", "external_ip", "logical_ip"),
    isOurs: marked("neutron:fip_id", OWN),
  },
};
