import * as v from "valibot";
import { nonNegative, positive } from "../conventions/scalars.ts";
import { PLAIN_ACTIONS, SUBJECTS } from "./store.ts";

export const ruleRequest = v.strictObject({
  priority: v.optional(nonNegative, 0),
  predicates: v.optional(v.array(v.strictTuple([v.picklist(SUBJECTS), v.nonOptional(v.unknown())])), []),
  action: v.optional(
    v.union([v.picklist(PLAIN_ACTIONS), v.strictTuple([v.literal("RATE_LIMIT"), positive])]),
    "CONTINUE",
  ),
  reason: v.optional(v.array(v.strictTuple([v.string(), v.string(), v.number()])), []),
});
