import { eq, isNotNull, isNull, or, sql } from "drizzle-orm";
import * as v from "valibot";
import { type Bridge, bridges } from "../../bridges/store.ts";
import type { Call, Route } from "../../http/route.ts";
import { isAmong, pageQueries } from "../../resources/page.ts";
import { servedBy } from "../conductors/placement.ts";
import { answerPage, filter, parseListing } from "../conventions/listing.ts";
import { boolean, commaList } from "../conventions/scalars.ts";
import { STATES } from "../provision/state-machine.ts";
import { listable } from "./access.ts";
import { nodes } from "./store.ts";
import { VIEW_NEEDS, viewNode } from "./view.ts";

const { table } = nodes;
const FAULTS = ["power failure", "clean failure", "rescue abort failure", "service failure"];

const filters = {
  associated: filter(boolean, 1, (yes) => (yes ? isNotNull : isNull)(table.instance_uuid)),
  provision_state: filter(v.picklist(STATES), 9, (state) => eq(table.provision_state, state)),
  fault: filter(v.picklist(FAULTS), 42, (fault) => eq(table.fault, fault)),
  description_contains: filter(v.string(), 51, (text) => sql`instr(lower(description), lower(${text})) > 0`),
  project: filter(v.string(), 1, (project) => or(eq(table.owner, project), eq(table.lessee, project))),
  shard: filter(commaList, 82, (shards) => isAmong(table.shard, shards)),
  sharded: filter(boolean, 82, (yes) => (yes ? isNotNull : isNull)(table.shard)),
  // No node has a parent, so there are no children to add.
  include_children: filter(boolean, 83, () => undefined),
};

async function listNodes(call: Call, detail: boolean): Promise<Response> {
  const visible = listable(call, "node");
  const placed: Bridge[] = call.url.searchParams.has("conductor") ? await call.db.get(bridges.all()) : [];
  const conductor = filter(v.string(), 49, (name) => servedBy(name, placed));
  const listing = parseListing(nodes, call, {
    detail,
    filters: { ...filters, conductor },
    needs: VIEW_NEEDS,
  });
  const [page, markerExists, all] = await call.db.read(
    ...pageQueries(nodes, { ...listing.page, visible }),
    bridges.all(),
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
