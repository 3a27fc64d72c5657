/** What one caller may do, under the default rules and the operator's overrides. */
import { type SQL, sql } from "drizzle-orm";
import { ApiError } from "../errors.ts";
import { type Credentials, evaluate, type Target, type Verdict } from "./evaluate.ts";
import { parseRule, type Rule } from "./syntax.ts";

export type Scope = "system" | "domain" | "project";

interface Traits {
  /** The token scopes that it accepts, whatever an override says. All, if left out. */
  scopes?: readonly Scope[] | undefined;
  /** It guards nothing itself, and is there for other rules to refer to. */
  alias?: boolean;
  /** Why an operator cannot override it. */
  fixed?: string;
  /** Its name is a prefix: it stands for every rule `<name>:<anything>` that no override defines. */
  family?: true;
}

export interface DefaultRule extends Traits {
  rule: Rule;
  text: string;
}

export type RuleSet = ReadonlyMap<string, DefaultRule>;

/** An API's part in policy. */
export interface Policed {
  rules: RuleSet;
  /** Upstream Ironic adds the caller's attributes to every target, so `project_id:%(project_id)s` holds. */
  callerInTarget?: true;
}

/** Each group is a rule's text, its traits, and the names that share them. */
export function defineRules(groups: (Traits & { rule: string; names: readonly string[] })[]): RuleSet {
  return new Map(
    groups.flatMap(({ rule, names, ...traits }) => {
      const definition = { ...traits, rule: parseRule(rule), text: rule };
      return names.map((name) => [name, definition] as const);
    }),
  );
}

/** The definition of a rule, or of the family that it belongs to. */
export const definitionOf = (rules: RuleSet, name: string): DefaultRule | undefined =>
  rules.get(name) ?? [...rules].find(([prefix, { family }]) => family && name.startsWith(`${prefix}:`))?.[1];

/** Finds the rule that is in force under a name. */
export const inForce = (defaults: RuleSet, overrides: ReadonlyMap<string, Rule>) => (name: string) => {
  const definition = definitionOf(defaults, name);
  return definition?.fixed ? definition.rule : (overrides.get(name) ?? definition?.rule);
};

export class Access {
  readonly #api: Policed;
  readonly #overrides: ReadonlyMap<string, Rule>;
  readonly #credentials: Credentials | "unrestricted";

  /** `unrestricted` passes every rule, as callers do in upstream's `noauth` mode. */
  constructor(api: Policed, overrides: ReadonlyMap<string, Rule>, credentials: Credentials | "unrestricted") {
    this.#api = api;
    this.#overrides = overrides;
    this.#credentials = credentials;
  }

  allows(name: string, target: Target = {}): boolean {
    return this.#judge(name, target) === true;
  }

  require(name: string, target: Target = {}): void {
    if (!this.allows(name, target)) {
      throw new ApiError(403, `Access was denied to the following resource: ${name}`);
    }
  }

  /** The condition on rows that the rule allows, given columns as the target. Undefined if it allows all. */
  where(name: string, columns: Target): SQL | undefined {
    const verdict = this.#judge(name, columns);
    if (verdict === true) return undefined;
    return verdict === false ? sql`false` : verdict;
  }

  #judge(name: string, target: Target): Verdict {
    const { rules, callerInTarget } = this.#api;
    const definition = definitionOf(rules, name);
    if (!definition) throw new Error(`There is no policy rule ${name}`);
    const credentials = this.#credentials;
    if (credentials === "unrestricted") return true;
    const scope = credentials.system_scope ? "system" : credentials.domain_id ? "domain" : "project";
    if (definition.scopes && !definition.scopes.includes(scope)) return false;
    const named = inForce(rules, this.#overrides);
    return evaluate({ kind: "reference", name }, { credentials, target, named, callerInTarget });
  }
}
