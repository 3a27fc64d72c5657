import { sql } from "drizzle-orm";
import { change, guard } from "../../db/change.ts";
import { type Call, empty, type Route } from "../../http/route.ts";
import { queryArguments } from "../conventions/arguments.ts";
import { collectionRoute, collectionRoutes } from "../conventions/collection-routes.ts";
import { rowEntry } from "../notifications.ts";
import { inspectionRuleCollection } from "./rules.ts";
import { inspectionRules, ruleOutlines } from "./store.ts";

/** Few enough that their entries fit in one statement. */
const RULES_PER_BATCH = 500;

async function deleteAll(call: Call): Promise<Response> {
  const { policy, subject } = inspectionRuleCollection;
  call.access.require(`${policy}:delete`);
  queryArguments(call, {});
  let deleted: number;
  do {
    deleted = await change(call, async () => {
      const rules = await call.db.get(ruleOutlines(RULES_PER_BATCH));
      return {
        writes:
          rules.length > 0 ? [inspectionRules.removeAll(rules), guard(sql`changes() = ${rules.length}`)] : [],
        entries: rules.map((rule) => rowEntry(subject, "delete", inspectionRules, rule, [])),
        result: rules.length,
      };
    });
  } while (deleted === RULES_PER_BATCH);
  return empty(204);
}

export const inspectionRuleRoutes: Route[] = [
  ...collectionRoutes(inspectionRuleCollection),
  collectionRoute(inspectionRuleCollection, "DELETE", "", "delete", deleteAll),
];
