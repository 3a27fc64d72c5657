import type { JsonObject } from "../../json.ts";
import type { Draft } from "../nodes/draft.ts";
import type { PortPlan } from "./port-plan.ts";

/** An inspection while it is processed: what was found, and what the hooks and the rules make of it. */
export interface Findings {
  draft: Draft;
  ports: PortPlan;
  inventory: JsonObject;
  pluginData: JsonObject;
}
