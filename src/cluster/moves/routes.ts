import { invalid } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import * as s from "../../openapi/shapes.ts";
import { flagInQuery, ofInstance, ofNode, QUERY_FLAG } from "../conventions/arguments.ts";
import { queryFlag, queryText } from "../conventions/request.ts";
import { opcodeRoute } from "../conventions/route.ts";
import { evacuateNode, migrateNode } from "./emptying.ts";
import { failOverInstance } from "./failover.ts";
import { migrateInstance } from "./migration.ts";
import { powercycleNode } from "./powercycle.ts";

/** Old clients give the mode in the query. */
function withQueryMode(body: unknown, call: Call): unknown {
  const [live, mode] = [queryText(call, "live"), queryText(call, "mode")];
  if (live && mode) throw invalid("Only one of 'live' and 'mode' should be passed");
  if (live) return { mode: queryFlag(call, "live") ? "live" : "non-live" };
  return mode ? { mode } : body;
}

export const moveRoutes: Route[] = [
  opcodeRoute("PUT", "/2/instances/:name/migrate", migrateInstance, {
    summary: "Migrate an instance",
    fixed: ofInstance,
  }),
  opcodeRoute("PUT", "/2/instances/:name/failover", failOverInstance, {
    summary: "Fail over an instance",
    fixed: ofInstance,
  }),
  opcodeRoute("POST", "/2/nodes/:name/migrate", migrateNode, {
    summary: "Migrate a node's instances",
    fixed: ofNode,
    given: withQueryMode,
    amend: ({ query }) => ({ query: s.extended(query, {}, { live: QUERY_FLAG, mode: s.text }) }),
  }),
  opcodeRoute("POST", "/2/nodes/:name/evacuate", evacuateNode, { summary: "Evacuate a node", fixed: ofNode }),
  opcodeRoute("POST", "/2/nodes/:name/powercycle", powercycleNode, {
    summary: "Power-cycle a node",
    fixed: { ...ofNode, force: flagInQuery("force") },
  }),
];
