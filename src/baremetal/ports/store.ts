import { eq, inArray, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import type { Query } from "../../db/database.ts";
import { document, flag, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { boolean, fromText, mac, object, string, toMac, uuid } from "../conventions/scalars.ts";
import { nodes } from "../nodes/store.ts";
import { portgroups } from "../portgroups/store.ts";

const switchId = fromText(
  (id) => toMac(id) ?? (/^[0-9a-f]{16}$/i.test(id) ? id.toLowerCase() : undefined),
  "a MAC address or an OpenFlow datapath id",
);

const localLink = v.pipe(
  object,
  v.strictObject({
    port_id: v.optional(v.string()),
    switch_id: v.optional(switchId),
    switch_info: v.optional(v.string()),
    hostname: v.optional(v.string()),
    network_type: v.optional(v.picklist(["managed", "unmanaged"])),
    "vtep-logical-switch": v.optional(v.string()),
    "vtep-physical-switch": v.optional(v.string()),
  }),
  v.check(
    (link) => "vtep-logical-switch" in link === "vtep-physical-switch" in link,
    "expected both VTEP switches, or neither",
  ),
  v.check(
    (link) =>
      Object.keys(link).length === 0 ||
      link.network_type === "unmanaged" ||
      (link.port_id !== undefined &&
        (link.switch_id ?? link.hostname ?? link["vtep-logical-switch"]) !== undefined),
    "expected port_id, with switch_id or hostname",
  ),
);

export const ports = new Resource({
  table: "ports",
  key: "uuid",
  fields: {
    uuid: text({ input: uuid, only: "create", unique: true, summary: true }),
    address: text({ input: mac, required: true, unique: true, filter: 1, summary: true }),
    node_uuid: text({ input: uuid, required: true, index: true, references: () => nodes.table.uuid }),
    name: optionalText({ input: string(255), since: 88, unique: true, index: "sparse" }),
    description: optionalText({ input: string(255), since: 97 }),
    vendor: optionalText({ input: string(32), since: 100 }),
    category: optionalText({ input: string(80), since: 101 }),
    extra: document({ input: object }),
    internal_info: document({ since: 18 }),
    /** `internal_info.tenant_vif_port_id`, where an index can find it. */
    vif: optionalText({ internal: true, index: "sparse" }),
    pxe_enabled: flag(true, { input: boolean, neverNull: true, since: 19 }),
    local_link_connection: document({ input: localLink, since: 19 }),
    physical_network: optionalText({
      input: v.pipe(string(64), v.nonEmpty("A non-empty value is required when setting physical_network")),
      since: 34,
    }),
    is_smartnic: flag(false, { input: boolean, since: 53 }),
    available_for_dynamic_portgroup: flag(true, { input: v.boolean(), neverNull: true, since: 111 }),
    portgroup_uuid: optionalText({
      input: uuid,
      since: 24,
      index: "sparse",
      references: () => portgroups.table.uuid,
    }),
  },
});

export type Port = RowOf<typeof ports>;

export const portsOfNode = (node: string | SQL) => ports.all(eq(ports.table.node_uuid, node));

/** A condition on nodes, from one on their ports. */
export const withPorts = (where: SQL): SQL =>
  inArray(nodes.table.uuid, sql`(select node_uuid from ${ports.table} where ${where})`);

/** Those that the group's bridges answer DHCP for. OVN answers a node that has another network interface. */
export function addressesInGroup(group: string, after: string, limit: number): Query<string[]> {
  return {
    statement: sql`select address from ${ports.table} join ${nodes.table} on ${nodes.table.uuid} = node_uuid
      where conductor_group = ${group} and network_interface = 'noop' and address > ${after}
      order by address limit ${limit}`,
    decode: (rows) => rows.map((row) => String(row.address)),
  };
}
