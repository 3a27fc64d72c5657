/** Changes to the rules. The Cluster object makes them, so that no job is numbered or admitted meanwhile. */
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import { notFound } from "../../errors.ts";
import { lastJobNumber } from "../jobs/store.ts";
import { filterRules, type Rule, ruleWithUuid } from "./store.ts";

export type RuleSettings = Pick<Rule, "priority" | "predicates" | "action" | "reason_trail">;

export const ruleEntry = (verb: string, { uuid, action }: Rule) => ({
  type: `cluster.filter.${verb}`,
  resourceId: uuid,
  payload: { action },
});

/** Null settings remove the rule. */
export const writeRule = (context: Context, uuid: string, settings: RuleSettings | null): Promise<void> =>
  change(context, async () => {
    const [found, watermark] = await context.db.read(ruleWithUuid(uuid), lastJobNumber());
    if (!settings) {
      if (!found) throw notFound(`Filter rule with UUID ${uuid} does not exist`);
      return { writes: filterRules.remove(found), entries: [ruleEntry("delete", found)], result: undefined };
    }
    const values = { ...settings, uuid, watermark };
    const row = filterRules.build(values);
    return {
      writes: found ? filterRules.update(found, values).writes : [filterRules.insert(row)],
      entries: [ruleEntry(found ? "update" : "create", row)],
      result: undefined,
    };
  });
