/**
 * Judges a rule for one caller. A target's attributes may be values or SQL columns; what cannot be decided
 * without the row comes back as a SQL condition. So one rule decides a single request and filters a list.
 */
import { and, isSQLWrapper, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Rule } from "./syntax.ts";

type Scalar = string | number | boolean | null;

/** What is known of the caller, under oslo.policy's names: `roles`, `project_id`, `system_scope`, ... */
export type Credentials = Record<string, Scalar | string[] | undefined>;
export type Target = Record<string, Scalar | SQLWrapper | undefined>;
export type Verdict = boolean | SQL;

const PLACEHOLDER = /%\(([^)]+)\)s/g;
const WHOLE_PLACEHOLDER = /^%\(([^)]+)\)s$/;
const LITERAL = /^(?:'(.*)'|"(.*)"|(True|False|None|-?\d+))$/;

const own = <Value>(record: Record<string, Value>, key: string) =>
  Object.hasOwn(record, key) ? record[key] : undefined;

/** Rules are written for Python, and compare its spellings. */
function spell(value: Scalar): string {
  if (value === null) return "None";
  return typeof value === "boolean" ? (value ? "True" : "False") : String(value);
}

function callerValues(left: string, credentials: Credentials): Scalar[] {
  const literal = LITERAL.exec(left);
  if (literal) return [left === "None" ? null : (literal[1] ?? literal[2] ?? left)];
  const value = own(credentials, left === "role" ? "roles" : left);
  return value === undefined ? [] : [value].flat();
}

function check(left: string, right: string, credentials: Credentials, target: Target): Verdict {
  const name = WHOLE_PLACEHOLDER.exec(right)?.[1];
  // Unlike upstream, a caller with no project does not own what has no owner.
  const held = callerValues(left, credentials).filter((value) => value !== null || !name || left === "None");
  const attribute = name === undefined ? undefined : own(target, name);
  if (isSQLWrapper(attribute)) {
    // `is`, not `=`: a null column must give false, or `not` would not turn it into true.
    return or(...held.map((value) => sql`${attribute} is ${value}`)) ?? false;
  }

  let known = true;
  const wanted = right.replace(PLACEHOLDER, (_, key: string) => {
    const value = own(target, key);
    if (value !== undefined && !isSQLWrapper(value)) return spell(value);
    known = false;
    return "";
  });
  const fold = (text: string) => (left === "role" ? text.toLowerCase() : text);
  return known && held.some((value) => fold(spell(value)) === fold(wanted));
}

export function evaluate(
  rule: Rule,
  credentials: Credentials,
  target: Target,
  named: (name: string) => Rule | undefined,
): Verdict {
  const judge = (part: Rule) => evaluate(part, credentials, target, named);
  switch (rule.kind) {
    case "constant":
      return rule.value;
    case "not": {
      const verdict = judge(rule.rule);
      return typeof verdict === "boolean" ? !verdict : sql`not (${verdict})`;
    }
    case "check": {
      if (rule.left !== "rule") return check(rule.left, rule.right, credentials, target);
      const other = named(rule.right);
      return other ? judge(other) : false;
    }
    default: {
      const decisive = rule.kind === "or";
      const open: SQL[] = [];
      for (const part of rule.rules) {
        const verdict = judge(part);
        if (verdict === decisive) return decisive;
        if (typeof verdict !== "boolean") open.push(verdict);
      }
      return (decisive ? or : and)(...open) ?? !decisive;
    }
  }
}
