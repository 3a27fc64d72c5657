/** The rules of one policy must not contradict each other. */
import { fault } from "../conventions/errors.ts";
import type { QosRule } from "./rule-schema.ts";

/** The two values that cannot both hold, the new rule's first. */
function clashOf(rule: QosRule, other: QosRule): unknown[] | undefined {
  if (rule.direction === other.direction) {
    if (Number(rule.max_kbps) < Number(other.min_kbps)) return [rule.max_kbps, other.min_kbps];
    if (Number(rule.min_kbps) > Number(other.max_kbps)) return [rule.min_kbps, other.max_kbps];
  } else if (rule.type === other.type && [rule.direction, other.direction].includes("any")) {
    return [rule.direction, other.direction];
  }
  return undefined;
}

export function checkAgainst(policy: string, rule: QosRule, others: QosRule[]): void {
  for (const other of others) {
    const [value, existing] = clashOf(rule, other) ?? [];
    if (value === undefined) continue;
    throw fault(
      409,
      "QoSRuleParameterConflict",
      `Unable to add the rule with value ${value} to the policy ${policy} as the existing rule of type ${other.type} has value ${existing}.`,
    );
  }
  const twin = others.find((other) => other.type === rule.type && other.direction === rule.direction);
  if (twin) {
    const message = `Rule ${rule.type} conflicts with rule ${twin.id} which already exists in QoS Policy ${policy}.`;
    throw fault(409, "QoSRulesConflict", message);
  }
}
