import { invalid } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import { queryFlag, queryText } from "../conventions/request.ts";
import { ofInstance, opcodeRoute } from "../conventions/route.ts";
import { evacuateNode, migrateNode } from "./emptying.ts";
import { failOverInstance } from "./failover.ts";
import { migrateInstance } from "./migration.ts";
import { powercycleNode } from "./powercycle.ts";

const ofNode = (call: Call) => ({ node_name: call.param("name") });

/** Old clients give the mode in the query. */
function withQueryMode(body: unknown, call: Call): unknown {
  const [live, mode] = [queryText(call, "live"), queryText(call, "mode")];
  if (live && mode) throw invalid("Only one of 'live' and 'mode' should be passed");
  if (live) return { mode: queryFlag(call, "live") ? "live" : "non-live" };
  return mode ? { mode } : body;
}

export const moveRoutes: Route[] = [
  opcodeRoute("PUT", "/2/instances/:name/migrate", migrateInstance, { fixed: ofInstance }),
  opcodeRoute("PUT", "/2/instances/:name/failover", failOverInstance, { fixed: ofInstance }),
  opcodeRoute("POST", "/2/nodes/:name/migrate", migrateNode, { fixed: ofNode, given: withQueryMode }),
  opcodeRoute("POST", "/2/nodes/:name/evacuate", evacuateNode, { fixed: ofNode }),
  opcodeRoute("POST", "/2/nodes/:name/powercycle", powercycleNode, {
    fixed: (call) => ({ ...ofNode(call), force: queryFlag(call, "force") }),
  }),
];
