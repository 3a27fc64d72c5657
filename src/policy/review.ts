/** Checks an operator's overrides as a whole, against the rules of every API, before any is stored. */
import * as v from "valibot";
import { type JsonObject, sameJson } from "../json.ts";
import { definitionOf, inForce, type RuleSet } from "./access.ts";
import { RuleExtentError, referencesOf } from "./extent.ts";
import { listsToText, parseRule, type Rule, RuleSyntaxError } from "./syntax.ts";

export interface Review {
  /** The overrides, each in the text form. */
  rules: Record<string, string>;
  /** Any of these is a reason to refuse them all. */
  problems: string[];
  /** Names that guard nothing here, and that nothing which does refers to. */
  unused: string[];
  /** Where an override reaches further, or less far, than it may seem to. */
  notes: string[];
}

const lists = v.array(v.union([v.string(), v.array(v.string())]));

function toText(given: unknown): string {
  if (typeof given === "string") return given;
  if (v.is(lists, given)) return listsToText(given);
  throw new RuleSyntaxError(
    `it ${given === null ? "has no value" : "is not text"}; write "@" for everyone, or "!" for no one, with the quotes`,
  );
}

class Reviewer {
  readonly texts = new Map<string, string>();
  readonly problems = new Map<string, string>();
  readonly #overrides = new Map<string, Rule>();
  readonly used = new Set<string>();

  read(name: string, given: unknown): void {
    // A rule that cannot be read is still there, so that what refers to it is not blamed as well.
    this.#overrides.set(name, { kind: "constant", value: false });
    this.#attempt(name, () => {
      const text = toText(given);
      this.#overrides.set(name, parseRule(text));
      this.texts.set(name, text);
    });
  }

  checkAgainst(defaults: RuleSet): void {
    const named = inForce(defaults, this.#overrides);
    // Unused overrides are followed too: a later release may have their routes.
    for (const name of new Set([...this.#overrides.keys(), ...defaults.keys()])) {
      const references = this.#attempt(name, () => referencesOf(name, named)) ?? [];
      const definition = definitionOf(defaults, name);
      if (!definition || (definition.alias && defaults.has(name))) continue;
      const override = this.#overrides.get(name);
      if (definition.fixed && override && !sameJson(override, definition.rule))
        this.#blame(name, `it must stay "${definition.text}", because ${definition.fixed}`);
      for (const each of [name, ...references]) this.#use(each, named);
    }
  }

  #use(name: string, named: (name: string) => Rule | undefined): void {
    this.used.add(name);
    const missing = directReferences(named(name)).find((other) => !named(other));
    if (missing) this.#blame(name, `it refers to rule:${missing}, which is not defined`);
  }

  #attempt<Result>(name: string, check: () => Result): Result | undefined {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof RuleSyntaxError || error instanceof RuleExtentError)) throw error;
      this.#blame(name, error.message);
      return undefined;
    }
  }

  #blame(name: string, problem: string): void {
    if (!this.problems.has(name)) this.problems.set(name, `"${name}": ${problem}`);
  }
}

function directReferences(rule: Rule | undefined): string[] {
  if (rule?.kind === "reference") return [rule.name];
  if (rule?.kind === "not") return directReferences(rule.rule);
  return rule && "rules" in rule ? rule.rules.flatMap(directReferences) : [];
}

function notesOn(name: string, overridden: ReadonlyMap<string, string>, ruleSets: RuleSet[]): string[] {
  const holders = ruleSets.filter((rules) => rules.has(name));
  const finer = holders
    .flatMap((rules) => [...rules.keys()])
    .filter((other) => other.startsWith(`${name}:`) && !overridden.has(other));
  return [
    ...(holders.length > 1 ? [`"${name}" is a rule of ${holders.length} APIs, and changes in each.`] : []),
    ...(finer.length > 0 ? [`"${name}" does not cover ${finer.join(", ")}: they keep their defaults.`] : []),
  ];
}

export function review(given: JsonObject, ruleSets: RuleSet[]): Review {
  const reviewer = new Reviewer();
  for (const [name, rule] of Object.entries(given)) reviewer.read(name, rule);
  for (const defaults of ruleSets) reviewer.checkAgainst(defaults);
  const names = Object.keys(given);
  return {
    rules: Object.fromEntries(reviewer.texts),
    problems: [...reviewer.problems.values()],
    unused: names.filter((name) => !reviewer.used.has(name)),
    notes: names.flatMap((name) => notesOn(name, reviewer.texts, ruleSets)),
  };
}
