import { and, eq, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { type Bridge, machineBridges } from "../../bridges/store.ts";
import { broad, hasMany, unindexed } from "../../db/planning.ts";
import { notFound } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import { isAmong, type PageRequest, pageQueries } from "../../resources/page.ts";
import { chassis } from "../chassis/store.ts";
import { servedBy } from "../conductors/placement.ts";
import { answerPage, filter, parseListing } from "../conventions/listing.ts";
import { boolean, commaList, string, toBoolean, toUuid } from "../conventions/scalars.ts";
import { STATES } from "../provision/state-machine.ts";
import { listable } from "./access.ts";
import { IS_GROUPED, nodes } from "./store.ts";
import { requireSortable, VIEW_ALTERS, VIEW_NEEDS, viewNode } from "./view.ts";

const { table } = nodes;
const FAULTS = ["power failure", "clean failure", "rescue abort failure", "service failure"];

const filters = {
  associated: filter(boolean, 1, (yes) => (yes ? isNotNull : isNull)(table.instance_uuid)),
  provision_state: filter(v.picklist(STATES), 9, (state) => broad(eq(table.provision_state, state))),
  driver: filter(string(255), 16, (driver) => broad(eq(table.driver, driver))),
  fault: filter(v.picklist(FAULTS), 42, (fault) => eq(table.fault, fault)),
  description_contains: filter(v.string(), 1, (text) => sql`instr(lower(description), lower(${text})) > 0`),
  // Unlike the fields' own filters, these take any text, and find nothing for one that is not valid.
  conductor_group: filter(v.string(), 46, (group) =>
    and(eq(table.conductor_group, group.toLowerCase()), group ? sql.raw(IS_GROUPED) : undefined),
  ),
  instance_name: filter(v.string(), 104, (name) => eq(table.instance_name, name)),
  parent_node: filter(v.string(), 83, (parent) => eq(table.parent_node, toUuid(parent) ?? parent)),
  project: filter(v.string(), 1, (project) => or(eq(table.owner, project), eq(table.lessee, project))),
  shard: filter(commaList, 82, (shards) => isAmong(table.shard, shards)),
  sharded: filter(boolean, 82, (yes) => (yes ? isNotNull : isNull)(table.shard)),
  include_children: filter(boolean, 83, () => undefined),
};

export const nodeFilters = (placed: Bridge[]) => ({
  ...filters,
  conductor: filter(v.string(), 49, (name) => unindexed(servedBy(name, placed))),
});

/** Children are left out, unless the query asks for them. */
function withoutChildren({ searchParams: query }: URL): SQL | undefined {
  return query.has("parent_node") || toBoolean(query.get("include_children"))
    ? undefined
    : isNull(table.parent_node);
}

/** A project's few nodes are found first, and then filtered. With many, it is the other way round. */
async function seenThrough({ db }: Call, page: PageRequest, visible: SQL | undefined): Promise<PageRequest> {
  if (!visible) return page;
  if (await db.get(hasMany(table, visible))) return { ...page, visible: unindexed(visible) };
  return { ...page, visible, filters: page.filters.map((each) => each && unindexed(each)) };
}

export async function listNodes(call: Call, detail: boolean, within?: SQL): Promise<Response> {
  const visible = listable(call);
  const placed: Bridge[] = call.url.searchParams.has("conductor") ? await call.db.get(machineBridges()) : [];

  const listing = parseListing(nodes, call, {
    detail,
    filters: nodeFilters(placed),
    needs: VIEW_NEEDS,
    alters: VIEW_ALTERS,
  });
  await requireSortable(call, listing.page.sortKey, visible);
  const inChassis = toUuid(call.url.searchParams.get("chassis_uuid") ?? "");
  if (inChassis && !(await call.db.get(chassis.one(eq(chassis.table.uuid, inChassis))))) {
    throw notFound(`Chassis ${inChassis} could not be found.`);
  }
  listing.page.filters.push(within, withoutChildren(call.url));
  const [page, markerExists, all] = await call.db.read(
    ...pageQueries(nodes, await seenThrough(call, listing.page, visible)),
    machineBridges(),
  );
  return answerPage(call, listing, [page, markerExists], {
    name: "nodes",
    noun: "Node",
    view: (node) => viewNode(call, node, all, listing.selection, listing.whole),
  });
}

export const nodeListRoutes: Route[] = [false, true].map((detail) => ({
  method: "GET",
  path: detail ? "/v1/nodes/detail" : "/v1/nodes",
  policy: "baremetal:node:list",
  targeted: true,
  handle: (call: Call) => listNodes(call, detail),
}));
