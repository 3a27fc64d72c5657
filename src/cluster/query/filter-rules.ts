import { orderedRules, type Rule } from "../filters/store.ts";
import { field, type Source } from "./field.ts";
import { inNaturalOrder } from "./order.ts";

const stored = (title: string, doc: string, column: keyof Rule) =>
  field(title, "other", doc, (rule: Rule) => rule[column]);

export const filterRuleSource: Source<Rule> = {
  key: "uuid",
  fields: {
    uuid: stored("UUID", "Filter UUID", "uuid"),
    watermark: stored("Watermark", "The highest job id when it was last written", "watermark"),
    priority: stored("Priority", "Lower ones are tried first", "priority"),
    predicates: stored("Predicates", "What a job must meet", "predicates"),
    action: stored("Action", "What is done with such a job", "action"),
    reason_trail: stored("ReasonTrail", "Why it was added", "reason_trail"),
  },
  read: async ({ db }) => inNaturalOrder(await db.get(orderedRules()), (rule) => rule.uuid),
};
