/** A sensitive rule may hold a BMC's password: its conditions and actions are sealed, and never shown. */

import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import { parseJson } from "../../json.ts";
import { shownField } from "../../openapi/conversion.ts";
import * as s from "../../openapi/shapes.ts";
import type { Field } from "../../resources/field.ts";
import { open, seal } from "../../secrets/sealing.ts";
import { type Collection, type OwnOf, unowned } from "../conventions/collection.ts";
import { Budget } from "./budget.ts";
import { type Action, type Condition, namedArguments, roundsOf } from "./operations-schema.ts";
import { findsMatch } from "./regex.ts";
import { type InspectionRule, inspectionRules } from "./store.ts";

type Operations = Pick<InspectionRule, "conditions" | "actions">;

const names = {
  resource: inspectionRules,
  path: "inspection_rules",
  noun: "Rule",
  subject: "inspectionrule",
  policy: "baremetal:inspection_rule",
};

const sealedFor = (rule: InspectionRule) => `${rule.uuid}/operations`;

export async function revealRule(env: Env, rule: InspectionRule): Promise<InspectionRule> {
  if (rule.secrets === null) return rule;
  // `save` sealed exactly this.
  return { ...rule, ...(parseJson(await open(env, sealedFor(rule), rule.secrets)) as Operations) };
}

/** `multiple` says how the rounds of a loop combine, so it shows only with one. */
function viewOperation({ op, args, ...looping }: Action | Condition) {
  return Object.keys(looping.loop ?? []).length > 0 ? { op, args, ...looping } : { op, args };
}

/** A loop may fill fields into one, so that is checked only when it runs. */
export function tryRegexes(conditions: Condition[]): void {
  const budget = new Budget();
  for (const condition of conditions) {
    const { regex } = namedArguments(condition);
    if (typeof regex === "string" && roundsOf(condition)[0] === undefined)
      findsMatch(regex, "", "part", budget);
  }
}

export const inspectionRuleCollection: Collection<OwnOf<typeof inspectionRules>> = {
  ...names,
  custody: unowned(names),
  since: 96,
  refusesEarlyWrites: true,
  needs: ["sensitive"],

  shows() {
    const { conditions, actions } = inspectionRules.fields;
    return s.mapValues<Field, s.Schema>({ conditions, actions }, (field) => s.orNull(shownField(field)));
  },
  view(_call, rule, shown) {
    for (const name of ["conditions", "actions"] as const) {
      if (name in shown) shown[name] = rule.sensitive ? null : rule[name].map(viewOperation);
    }
  },

  reveal: ({ env }, rule) => revealRule(env, rule),

  async save(edit) {
    const { call, row, before } = edit;
    if (before?.sensitive && !row.sensitive)
      throw invalid("Inspection rules cannot have the sensitive flag unset.");
    if (edit.changes.conditions) tryRegexes(row.conditions);
    if (!row.sensitive) return;
    const operations: Operations = { conditions: row.conditions, actions: row.actions };
    const secrets = await seal(call.env, sealedFor(row), JSON.stringify(operations));
    edit.row = { ...row, conditions: [], actions: [], secrets };
  },
};
