import { and, eq, isNotNull, or, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import type { Query } from "../../db/database.ts";
import { choice, document, json, optionalText, text } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { logicalName, object, string, uuid } from "../conventions/scalars.ts";
import { trait } from "../conventions/traits-schema.ts";
import { IS_FREE, type Node, nodes } from "../nodes/store.ts";

export const allocations = new Resource({
  table: "allocations",
  key: "uuid",
  fields: {
    uuid: text({ input: uuid, only: "create", unique: true }),
    name: optionalText({ input: logicalName, unique: true, index: "sparse" }),
    extra: document({ input: object }),
    resource_class: optionalText({ input: string(80), only: "create", filter: 52 }),
    traits: json<string[]>([], { input: v.array(trait), only: "create" }),
    candidate_nodes: json<string[]>([], { input: v.array(logicalName), only: "create" }),
    owner: optionalText({ input: string(255), only: "create", since: 60, filter: 60, index: "sparse" }),
    state: choice<"allocating" | "active" | "error">("allocating", { filter: 52 }),
    node_uuid: optionalText({ unique: true, index: "sparse", references: () => nodes.table.uuid }),
    last_error: optionalText(),
  },
});

export type Allocation = RowOf<typeof allocations>;

export const allocationOfNode = (node: string | SQL) =>
  allocations.one(eq(allocations.table.node_uuid, node));

const { table } = nodes;

/** The free nodes of the allocation's class, whatever their traits. */
export function freeNodes({ resource_class, candidate_nodes, owner }: Allocation): SQL | undefined {
  return and(
    sql.raw(IS_FREE),
    eq(table.resource_class, resource_class),
    eq(table.maintenance, 0),
    // A machine whose BMC has never answered is not offered.
    isNotNull(table.power_state),
    candidate_nodes.length > 0 ? isAmong(table.uuid, candidate_nodes) : undefined,
    owner === null ? undefined : or(eq(table.owner, owner), eq(table.lessee, owner)),
  );
}

const MOST_CONSIDERED = 100;

/** The node with the allocation's name if it fits, or else any of the first few, so that rivals seldom pick the same. */
export function pickNode(allocation: Allocation): Query<Node | undefined> {
  const hasTraits = sql`not exists (select value from json_each(${JSON.stringify(allocation.traits)})
    except select value from json_each(${table.traits}))`;
  const fitting = sql`select id from ${table} where ${and(freeNodes(allocation), hasTraits)}`;
  return nodes.one(
    sql`id = coalesce((${fitting} and name = ${allocation.name}),
      (select id from (${fitting} limit ${MOST_CONSIDERED}) order by random() limit 1))`,
  );
}
