/** Turns one of Ironic's documents into a row. What users may set passes the schemas that their requests pass. */
import * as v from "valibot";
import { ApiError, invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import type { Dropped } from "../../imports/interface.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import type { Field, Fields } from "../../resources/field.ts";
import type { Resource } from "../../resources/resource.ts";
import type { Row } from "../conventions/collection.ts";
import { fromText, object, strictInteger, string } from "../conventions/scalars.ts";

export interface Form<Own extends Fields> {
  resource: Resource<Own>;
  /** For fields that users cannot set, where their type does not say enough. */
  schemas?: Record<string, v.GenericSchema>;
  /** Links, and what is true only of the source's own services. */
  ignored?: string[];
  /** A bad value in one of these costs only that field. */
  expendable?: string[];
}

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?$/;

/** Ironic's times are in UTC, whether they say so or not. */
function toMilliseconds(text: string): number | undefined {
  const parts = TIME.exec(text);
  const ms = parts ? Date.parse(parts[2] ? text : `${text}Z`) : Number.NaN;
  return Number.isNaN(ms) ? undefined : ms;
}

const BY_TYPE: Record<Field["type"], v.GenericSchema> = {
  text: string(65_535),
  integer: strictInteger,
  boolean: v.boolean(),
  json: object,
  time: fromText(toMilliseconds, "a time"),
};

/** For what is looked at before it is checked. `String` would throw on some objects. */
export const textOf = (value: unknown): string => (typeof value === "string" ? value.slice(0, 255) : "");

const isEmpty = (value: unknown) =>
  value === "" || ((Array.isArray(value) || isJsonObject(value)) && Object.keys(value).length === 0);

/** A field that an older Ironic lacks has its initial value. */
export function readRow<Own extends Fields>(
  { resource, schemas = {}, ignored = [], expendable = [] }: Form<Own>,
  document: JsonObject,
  dropped: Dropped[],
): Row<Own> {
  const values: JsonObject = {};
  for (const [name, value] of Object.entries(document)) {
    const field = resource.field(name);
    if (value === null || name === "links" || ignored.includes(name) || field?.virtual) continue;
    if (!field) {
      if (!isEmpty(value)) dropped.push({ field: name, reason: "Rackwire has no such field." });
      continue;
    }
    try {
      if (field.type === "json" && !field.required && isEmpty(value)) continue;
      values[name] = parseInput(schemas[name] ?? field.input ?? BY_TYPE[field.type], value, name);
    } catch (error) {
      if (!(error instanceof ApiError && expendable.includes(name))) throw error;
      dropped.push({ field: name, reason: error.message });
    }
  }
  const [lacking] =
    resource.entries.find(
      ([name, { required }]) => (required || name === resource.key) && !(name in values),
    ) ?? [];
  if (lacking) throw invalid(`It has no ${lacking}.`);
  return { ...resource.build({}), ...values };
}
