import { eq, type SQL, sql } from "drizzle-orm";
import { bridges } from "../../bridges/store.ts";
import type { Query } from "../../db/database.ts";
import { document, flag, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { groups } from "../groups/store.ts";
import type { NodeParameters } from "../parameters/parameter-schema.ts";

export const nodes = new Resource({
  table: "cluster_nodes",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    name: text({ unique: true }),
    /** The bridge that runs on it. It may have been revoked. */
    bridge: text({ index: true }),
    group_uuid: text({ references: () => groups.table.uuid }),
    primary_ip: text(),
    /** For migration and disk traffic. */
    secondary_ip: text(),
    offline: flag(false),
    drained: flag(false),
    master_candidate: flag(true),
    master_capable: flag(true),
    vm_capable: flag(true),
    powered: flag(true),
    /** The bare metal node that it is, by name or uuid. */
    machine: optionalText(),
    ndparams: json<Partial<NodeParameters>>({}),
    hv_state: document(),
    disk_state: document(),
    tags: json<string[]>([]),
  },
  uniqueTogether: [["group_uuid", "uuid"]],
});

export type Node = RowOf<typeof nodes>;

export const nodeByUuid = (uuid: string) => nodes.one(eq(nodes.table.uuid, uuid));

/** The bridges of these nodes that are connected. */
export const connectedBridges = (where: SQL = sql`true`): Query<Set<unknown>> => ({
  statement: sql`select uuid from ${bridges.table}
    where connected and uuid in (select bridge from ${nodes.table} where ${where})`,
  decode: (rows) => new Set(rows.map((row) => row.uuid)),
});

export const SAMPLE_SIZE = 32;

/** Selects the `uuid` of a few nodes of each group, chosen at random. Wherever it is used, they are the same. */
export function sampleOfNodes(where: SQL = sql`true`): SQL {
  const start = crypto.randomUUID();
  const size = sql.raw(String(SAMPLE_SIZE));
  const side = (range: SQL) => sql`select uuid from (select uuid from ${nodes.table}
    where group_uuid = own.uuid and ${range} and ${where} order by uuid limit ${size})`;
  return sql`select drawn.value as uuid from ${groups.table} as own, json_each((select json_group_array(uuid)
    from (${side(sql`uuid >= ${start}`)} union all ${side(sql`uuid < ${start}`)} limit ${size}))) as drawn`;
}

/** The `bridge` of an imported node, until its host reports. */
export const NO_BRIDGE = "";

type Known = Pick<Node, "name" | "primary_ip">;

/** They have one address, or one name is the other cut short at a dot. */
export const seemOneHost = (one: Known, other: Known): boolean =>
  one.primary_ip === other.primary_ip ||
  one.name.startsWith(`${other.name}.`) ||
  other.name.startsWith(`${one.name}.`);
