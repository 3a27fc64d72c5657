/** What several resources read: nodes with their groups, and the names of the instances on them. */
import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Query } from "../../db/database.ts";
import { isAmong } from "../../resources/page.ts";
import { type Group, groups } from "../groups/store.ts";
import { type Instance, instances } from "../instances/store.ts";
import { connectedBridges, type Node, nodes } from "../nodes/store.ts";
import { type Absence, NO_DATA, OFFLINE, type Wanted } from "./field.ts";
import { byName } from "./order.ts";

export interface Site {
  node: Node;
  group: Group;
  /** Why what its host last reported cannot be trusted, if it cannot. */
  silence: Absence | undefined;
}

/** The rows that have one of the keys as their uuid, their name, or the first labels of their name. */
export function keyedBy(table: SQLiteTable & Record<"uuid", SQLiteColumn>, keys: Wanted["keys"]): SQL {
  if (!keys) return sql`true`;
  // "/" is the character after ".".
  return sql`(${isAmong(table.uuid, keys)} or id in (
    select named.id from json_each(${JSON.stringify(keys)}) as given cross join ${table} as named
    where named.name = given.value or named.name > given.value || '.' and named.name < given.value || '/'))`;
}

export const siteQueries = (where?: SQL) =>
  [nodes.all(where), groups.all(), connectedBridges(where)] as const;

/** From the results of `siteQueries`. */
export function sitesOf(someNodes: Node[], allGroups: Group[], connected: Set<unknown>): Site[] {
  const groupOf = new Map(allGroups.map((group) => [group.uuid, group]));
  return byName(someNodes).flatMap((node) => {
    const group = groupOf.get(node.group_uuid);
    const away = connected.has(node.bridge) ? undefined : NO_DATA;
    return group ? [{ node, group, silence: node.offline ? OFFLINE : away }] : [];
  });
}

export type Resident = Pick<Instance, "name" | "primary_node" | "secondary_node">;

export const residentsWhere = (where: SQL): Query<Resident[]> => ({
  statement: sql`select name, primary_node, secondary_node from ${instances.table} where ${where}`,
  // The statement names just these columns.
  decode: (rows) => byName(rows as Resident[]),
});

/** Spares the database a query whose rows no wanted field needs. */
export const onlyIf = (isNeeded: boolean, where: SQL = sql`true`) => (isNeeded ? where : sql`false`);
