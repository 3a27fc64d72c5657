/** Follows a rule's references, to learn what it needs and how large it gets once they are written out. */
import type { Rule } from "./syntax.ts";

/** A list of 1,000 rows judges several rules for each. */
const MOST_PARTS = 500;
const MOST_LEVELS = 20;
/**
 * D1 allows a statement 100 bound values and an expression 100 levels. A list's own filters need some of
 * each, and a condition inside a subquery has its levels counted once more.
 */
export const MOST_SQL_TERMS = 30;

export class RuleExtentError extends Error {}

/** Every name that the rule refers to, directly or not. Throws if it is circular, or too large to judge. */
export function referencesOf(name: string, named: (name: string) => Rule | undefined): Set<string> {
  const references = new Set<string>();
  let parts = 0;

  function follow(next: string, trail: string[]): number {
    const longer = [...trail, next];
    if (trail.includes(next)) throw new RuleExtentError(`it goes round in a circle: ${longer.join(" -> ")}`);
    if (trail.length > MOST_LEVELS)
      throw new RuleExtentError(`its references go more than ${MOST_LEVELS} rules deep`);
    const rule = named(next);
    return rule ? sqlTerms(rule, longer) : 0;
  }

  /** No fewer than either the bound values or the levels of the rule as SQL, whoever the caller is. */
  function sqlTerms(rule: Rule, trail: string[]): number {
    if (++parts > MOST_PARTS)
      throw new RuleExtentError(`with the rules that it refers to, it has more than ${MOST_PARTS} parts`);
    switch (rule.kind) {
      case "constant":
        return 0;
      case "comparison":
        return rule.right.every((part) => typeof part === "string") ? 0 : rule.right.length;
      case "field":
        return 1;
      case "reference":
        references.add(rule.name);
        return follow(rule.name, trail);
      case "not": {
        const terms = sqlTerms(rule.rule, trail);
        return terms && terms + 1;
      }
      default:
        return rule.rules.reduce((sum, part) => sum + sqlTerms(part, trail), 0);
    }
  }

  const terms = follow(name, []);
  if (terms > MOST_SQL_TERMS) {
    throw new RuleExtentError(
      `it tests the resource ${terms} times, and the database can filter a list by at most ${MOST_SQL_TERMS}`,
    );
  }
  return references;
}
