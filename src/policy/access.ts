/** What one caller may do, under the default rules and the operator's overrides. */
import { type SQL, sql } from "drizzle-orm";
import { ApiError } from "../errors.ts";
import { type Credentials, evaluate, type Target, type Verdict } from "./evaluate.ts";
import { parseRule, type Rule } from "./syntax.ts";

export type Scope = "system" | "domain" | "project";

export interface DefaultRule {
  rule: Rule;
  /** The token scopes that it accepts, whatever an override says. All, if left out. */
  scopes?: readonly Scope[] | undefined;
}

export type RuleSet = ReadonlyMap<string, DefaultRule>;

/** Each group is a rule's text, the scopes that it accepts, and the names that share them. */
export function defineRules(groups: { rule: string; scopes?: readonly Scope[]; names: string[] }[]): RuleSet {
  return new Map(
    groups.flatMap(({ rule, scopes, names }) => {
      const definition = { rule: parseRule(rule), scopes };
      return names.map((name) => [name, definition] as const);
    }),
  );
}

export class Access {
  readonly #defaults: RuleSet;
  readonly #overrides: ReadonlyMap<string, Rule>;
  readonly #credentials: Credentials | "unrestricted";

  /** `unrestricted` passes every rule, as callers do in upstream's `noauth` mode. */
  constructor(
    defaults: RuleSet,
    overrides: ReadonlyMap<string, Rule>,
    credentials: Credentials | "unrestricted",
  ) {
    this.#defaults = defaults;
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
    const definition = this.#defaults.get(name);
    if (!definition) throw new Error(`There is no policy rule ${name}`);
    const credentials = this.#credentials;
    if (credentials === "unrestricted") return true;
    const scope = credentials.system_scope ? "system" : credentials.domain_id ? "domain" : "project";
    if (definition.scopes && !definition.scopes.includes(scope)) return false;
    const named = (other: string) => this.#overrides.get(other) ?? this.#defaults.get(other)?.rule;
    return evaluate(named(name) ?? definition.rule, credentials, target, named);
  }
}
