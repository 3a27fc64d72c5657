/** Whether a queued job may start, by the filter rules and the rate limits in its reason trail. */
import { applyingRule, type Candidate, reasonsOf } from "../filters/matching.ts";
import type { Rule } from "../filters/store.ts";
import type { HeldLock } from "./stored-work.ts";

export interface Standing {
  action: "ACCEPT" | "PAUSE" | "REJECT";
  /** The rate limits that it counts against, from its start to its end. */
  slots: HeldLock[];
}

/** Jobs with the same reason `rate-limit:N:NAME` run at most N at once. */
const reasonSlots = (job: Candidate): HeldLock[] =>
  [...new Set(reasonsOf(job).map(([, text]) => text))].flatMap((text): HeldLock[] => {
    const limit = Number(/^rate-limit:(\d{1,9})(?::|$)/.exec(text)?.[1]);
    return limit > 0 ? [[text, limit]] : [];
  });

export function standingOf(rules: Rule[], job: Candidate): Standing {
  const rule = applyingRule(rules, job);
  const slots = reasonSlots(job);
  if (rule && Array.isArray(rule.action)) slots.push([rule.uuid, rule.action[1]]);
  return { action: rule?.action === "PAUSE" || rule?.action === "REJECT" ? rule.action : "ACCEPT", slots };
}
