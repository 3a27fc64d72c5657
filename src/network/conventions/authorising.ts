/** Applies policy as upstream does: to the action, and to each attribute and sub-attribute that is set. */
import { isSQLWrapper, type SQL, sql } from "drizzle-orm";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { Flag, type Target } from "../../policy/evaluate.ts";
import { networkRules } from "../policy.ts";
import type { Collection, Session } from "./definition.ts";
import { fault, noSuchResource } from "./errors.ts";
import { expressionsOf } from "./reading.ts";

export const ruleFor = (verb: string, of: Collection): string =>
  `${verb}_${of.policyName ?? (of.parent ? `${of.parent.collection.member}_${of.member}` : of.member)}`;

/** A row, or its columns, as rules see it: under both its field names and the API's. */
export function targetOf(session: Session, of: Collection, row: JsonObject): Target {
  const { fields } = session.registry.shapeOf(of);
  const target: Target = {};
  for (const [name, value] of Object.entries(row)) {
    if (value === null && fields.get(name)?.type === "json") continue;
    if (
      value === null ||
      typeof value === "string" ||
      typeof value === "number" ||
      typeof value === "boolean" ||
      isSQLWrapper(value)
    ) {
      target[name] = value;
      target[fields.get(name)?.as ?? name] = value;
    }
  }
  target.tenant_id = target.project_id;
  return target;
}

/** The rules of an action whose request sets these attributes. */
function rulesOf(action: string, attributes: JsonObject): string[] {
  const finer = Object.entries(attributes).flatMap(([name, value]) => [
    `${action}:${name}`,
    ...[value]
      .flat()
      .flatMap((item) =>
        isJsonObject(item) ? Object.keys(item).map((key) => `${action}:${name}:${key}`) : [],
      ),
  ]);
  return [action, ...new Set(finer.filter((rule) => networkRules.has(rule)))];
}

/** Refuses with 403 unless the action is allowed, and so is setting each attribute, by its name in the API. */
export function authorise(
  session: Session,
  action: string,
  target: Target,
  attributes: JsonObject = {},
): void {
  const refused = rulesOf(action, attributes).find((rule) => !session.access.allows(rule, target));
  if (refused) throw fault(403, "PolicyNotAuthorized", `rule:${refused} is disallowed by policy`);
}

/** The same for a stored row. Who may not even read it is told that it does not exist. */
export function authoriseOn(
  session: Session,
  action: string,
  of: Collection,
  row: JsonObject,
  attributes: JsonObject = {},
  changes: JsonObject = {},
): void {
  try {
    authorise(session, action, targetOf(session, of, { ...row, ...changes }), attributes);
  } catch (error) {
    throw session.access.allows(ruleFor("get", of), targetOf(session, of, row)) ? error : noSuchResource();
  }
}

/** What a rule would find in a row that has been read, so that a list and a show agree. */
function asRead(session: Session, of: Collection, expressions: Record<string, SQL>): JsonObject {
  const { fields } = session.registry.shapeOf(of);
  const row: JsonObject = Object.fromEntries([...fields].map(([name, { initial }]) => [name, initial]));
  for (const [name, value] of Object.entries(expressions)) {
    // A fact that is no field is an owner or a condition.
    const type = fields.get(name)?.type ?? (name.endsWith(":project_id") ? "text" : "boolean");
    if (type === "json") delete row[name];
    else if (type === "boolean") row[name] = new Flag(value);
    else row[name] = type === "text" ? value : sql`cast(${value} as text)`;
  }
  return row;
}

const columnTargets = new WeakMap<object, Target>();

/** The target that makes a rule into a condition on the collection's rows. */
export function columnsOf(session: Session, of: Collection): Target {
  const expressions = expressionsOf(session, of);
  const target = columnTargets.get(expressions) ?? targetOf(session, of, asRead(session, of, expressions));
  columnTargets.set(expressions, target);
  return target;
}

/** The rows that the caller may read. Undefined if all. */
export const readable = (session: Session, of: Collection): SQL | undefined =>
  session.access.where(ruleFor("get", of), columnsOf(session, of));
