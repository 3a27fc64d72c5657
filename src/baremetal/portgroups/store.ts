import { eq } from "drizzle-orm";
import { choice, document, flag, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { boolean, mac, object, string, uuid } from "../conventions/scalars.ts";
import { nodes } from "../nodes/store.ts";

export const portgroups = new Resource({
  table: "portgroups",
  key: "uuid",
  fields: {
    uuid: text({ input: uuid, only: "create", unique: true, summary: true }),
    name: optionalText({ input: string(255), unique: true, index: "sparse", summary: true }),
    address: optionalText({ input: mac, unique: true, index: "sparse", filter: 1, summary: true }),
    node_uuid: text({ input: uuid, required: true, index: true, references: () => nodes.table.uuid }),
    extra: document({ input: object }),
    internal_info: document(),
    /** `internal_info.tenant_vif_port_id`, where an index can find it. */
    vif: optionalText({ internal: true, index: "sparse" }),
    standalone_ports_supported: flag(true, { input: boolean, neverNull: true }),
    mode: choice<string>("active-backup", { input: string(255), since: 26 }),
    properties: document({ input: object, since: 26 }),
    physical_network: optionalText({ input: string(64), since: 102 }),
    category: optionalText({ input: string(80), since: 103 }),
    dynamic_portgroup: flag(false, { since: 111 }),
    /** Links. */
    ports: json<unknown[]>([], { virtual: true }),
  },
});

export type Portgroup = RowOf<typeof portgroups>;

export const portgroupsOfNode = (node: string) => portgroups.all(eq(portgroups.table.node_uuid, node));
