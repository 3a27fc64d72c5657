/**
 * Judges a rule for one caller. A target's attributes may be values or SQL columns; what cannot be decided
 * without the row comes back as a SQL condition. So one rule decides a single request and filters a list.
 */
import { and, isSQLWrapper, or, SQL, type SQLWrapper, sql } from "drizzle-orm";
import { ownValue } from "../json.ts";
import { isAmong } from "../resources/page.ts";
import type { Comparison, FieldCheck, Rule } from "./syntax.ts";

type Scalar = string | number | boolean | null;

/** What is known of the caller, under oslo.policy's names: `roles`, `project_id`, `system_scope`, ... */
export type Credentials = Record<string, Scalar | string[] | undefined>;
/** A column must hold text or null, or be a `Flag`. */
export type Target = Record<string, Scalar | SQLWrapper | undefined>;
export type Verdict = boolean | SQL;

/** A column or a condition that is 1, 0 or null, which rules see as `True`, `False` or `None`. */
export class Flag extends SQL {
  constructor(holds: SQL) {
    super(sql`(${holds})`.queryChunks);
  }
}

export interface Case {
  credentials: Credentials;
  target: Target;
  named(name: string): Rule | undefined;
  /** Whether the caller's own attributes count as the target's too. */
  callerInTarget?: boolean | undefined;
}

/** Rules are written for Python, and compare its spellings. */
function spell(value: Scalar): string {
  if (value === null) return "None";
  return typeof value === "boolean" ? (value ? "True" : "False") : String(value);
}

const spellColumn = (column: SQLWrapper): SQLWrapper =>
  column instanceof Flag ? sql`(case ${column} when 1 then 'True' when 0 then 'False' end)` : column;

/** The text that a part of a check's right side stands for. Undefined makes the check fail. */
function resolve(part: Comparison["right"][number], literal: boolean, subject: Case) {
  if (typeof part === "string") return part;
  const value = ownValue(subject.target, part.attribute);
  if (value === undefined) {
    const mirrored = subject.callerInTarget ? ownValue(subject.credentials, part.attribute) : undefined;
    return mirrored === undefined || Array.isArray(mirrored) ? undefined : spell(mirrored);
  }
  // Unlike upstream, only a literal matches a null: a caller with no project does not own what has no owner.
  if (isSQLWrapper(value)) return literal ? sql`ifnull(${spellColumn(value)}, 'None')` : spellColumn(value);
  return value === null && !literal ? undefined : spell(value);
}

/** As SQLite's `lower` does it. */
const lowerAscii = (text: string) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

function compare({ left, literal, right }: Comparison, subject: Case): Verdict {
  const parts = right.map((part) => resolve(part, literal, subject));
  const isRole = !literal && left === "role";
  const value = literal ? left : ownValue(subject.credentials, isRole ? "roles" : left);
  if (value === undefined || parts.includes(undefined)) return false;

  const isFixed = right.every((part) => typeof part === "string");
  const fold = (text: string) => (!isRole ? text : isFixed ? text.toLowerCase() : lowerAscii(text));
  const held = (Array.isArray(value) ? value : [value]).map((each) => fold(spell(each)));
  if (!parts.some(isSQLWrapper)) return held.includes(fold(parts.join("")));

  const joined = sql`(${sql.join(
    parts.map((part) => sql`${part}`),
    sql` || `,
  )})`;
  const wanted = isRole ? sql`lower${joined}` : joined;
  // `is`, not `=`: a null column must give false, or `not` would not turn it into true.
  return held.length === 1 ? sql`${wanted} is ${held[0]}` : sql`(${isAmong(wanted, held)}) is true`;
}

function checkField({ attribute, value, prefix }: FieldCheck, target: Target): Verdict {
  const held = ownValue(target, attribute);
  if (held === undefined || held === null) return false;
  const truth = /^(true|false)$/i.test(value) ? value.toLowerCase() === "true" : undefined;
  if (!isSQLWrapper(held)) {
    if (prefix) return spell(held).startsWith(value);
    return typeof held === "boolean" ? held === truth : spell(held) === value;
  }
  if (prefix) return sql`instr(${spellColumn(held)}, ${value}) is 1`;
  if (!(held instanceof Flag)) return sql`${held} is ${value}`;
  return truth === undefined ? false : sql`${held} is ${sql.raw(truth ? "1" : "0")}`;
}

export function evaluate(rule: Rule, subject: Case): Verdict {
  switch (rule.kind) {
    case "constant":
      return rule.value;
    case "comparison":
      return compare(rule, subject);
    case "field":
      return checkField(rule, subject.target);
    case "reference": {
      const other = subject.named(rule.name);
      return other ? evaluate(other, subject) : false;
    }
    case "not": {
      const verdict = evaluate(rule.rule, subject);
      return typeof verdict === "boolean" ? !verdict : sql`(not ${verdict})`;
    }
    default: {
      const decisive = rule.kind === "or";
      const open: SQL[] = [];
      for (const part of rule.rules) {
        const verdict = evaluate(part, subject);
        if (verdict === decisive) return decisive;
        if (typeof verdict !== "boolean") open.push(verdict);
      }
      return (decisive ? or : and)(...open) ?? !decisive;
    }
  }
}
