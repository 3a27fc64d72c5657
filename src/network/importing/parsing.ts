/** Turns one of Neutron's documents into a row, through the inputs that guard the API's own writes. */
import * as v from "valibot";
import { ApiError, invalid } from "../../errors.ts";
import type { Dropped } from "../../imports/interface.ts";
import { isJsonObject, type JsonObject, plainValue } from "../../json.ts";
import type { Field } from "../../resources/field.ts";
import { newRow } from "../conventions/batch.ts";
import type { Session, Stored } from "../conventions/definition.ts";
import { parseAttribute } from "../conventions/input.ts";
import * as is from "../conventions/scalars.ts";
import type { Kind, Verdict } from "./kind.ts";

/** Stricter than the API's references to ids, since these go into OVN's names and matches. */
export const id = is.textAs("UUID in lower case, with dashes", (text) =>
  /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text) ? text : undefined,
);

/** Neutron's times are in UTC, whether they say so or not. */
const time = is.textAs("time", (text) => {
  const [, day, clock] = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)?(Z|\+00:00)?$/.exec(text) ?? [];
  const parsed = Date.parse(`${day}T${clock}Z`);
  return Number.isNaN(parsed) ? undefined : parsed;
});

const dictionary: is.Schema<JsonObject> = v.custom<JsonObject>(isJsonObject, "it is not a dictionary");

/** For the fields that no user sets. */
const BY_TYPE: Record<Field["type"], is.Schema<unknown>> = {
  text: is.string(),
  integer: is.integer(0),
  boolean: is.boolean,
  json: dictionary,
  time,
};

/** An object can do without these. Without any other, it could mean something else: a rule could let more through. */
const DISPENSABLE = [
  "name",
  "description",
  "tags",
  "dns_name",
  "dns_domain",
  "status",
  "created_at",
  "updated_at",
];

/** Neutron's own bookkeeping, and what it repeats. */
const MEANINGLESS = [
  "standard_attr_id",
  "links",
  "tenant_id",
  "project_id",
  "revision_number",
  "qos_network_policy_id",
];

const isBlank = (value: unknown): boolean =>
  !plainValue(value) || (typeof value === "object" && Object.keys(Object(plainValue(value))).length === 0);

function reasonOf(error: unknown): string {
  if (error instanceof ApiError && error.status < 500) return error.message;
  throw error;
}

/** An error of the API's is the reason for leaving one object behind. */
export function attempt<Result>(act: () => Result): Result | Verdict {
  try {
    return act();
  } catch (error) {
    return { outcome: "skipped", reason: reasonOf(error) };
  }
}

/** Throws the reason if the object cannot be carried. */
export function parseDocument(
  session: Session,
  kind: Kind,
  document: JsonObject,
): { row: Stored; dropped: Dropped[] } {
  const { of, schemas = {}, alsoRead = [] } = kind;
  const { attributes } = session.registry.shapeOf(of);
  const sent: JsonObject = { project_id: document.tenant_id, ...document };
  const given: JsonObject = { created_at: null, updated_at: null };
  const dropped: Dropped[] = [];
  const read = new Set<string>();
  for (const [attribute, { name, field }] of attributes) {
    if (attribute === "tenant_id" || (field.virtual && !alsoRead.includes(name) && !schemas[name])) continue;
    read.add(name);
    const value = sent[attribute] ?? null;
    if (value === null && (field.required || name === "uuid")) throw invalid(`It has no ${attribute}.`);
    if (value === null) continue;
    try {
      const schema = schemas[name] ?? (name === "uuid" ? id : (field.input ?? BY_TYPE[field.type]));
      given[name] = parseAttribute(attribute, schema, value);
    } catch (error) {
      if (!DISPENSABLE.includes(attribute)) throw error;
      dropped.push({ field: attribute, reason: reasonOf(error) });
    }
  }
  for (const [name, schema] of Object.entries(schemas)) {
    if (!read.has(name)) given[name] = parseAttribute(name, schema, sent[name] ?? null);
  }
  for (const [attribute, value] of Object.entries(document)) {
    const isKnown =
      attributes.has(attribute) || Object.hasOwn(schemas, attribute) || MEANINGLESS.includes(attribute);
    if (!isKnown && !isBlank(value))
      dropped.push({ field: attribute, reason: "Rackwire has no such attribute." });
  }
  const row = newRow(session, of, given);
  kind.settle?.(row, session);
  return { row, dropped };
}
