/** Reads a resource's attributes from a request, by its table of fields. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput, readJson } from "../../http/body.ts";
import { isJsonObject, type JsonObject, ownValue, sameJson } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";

const MAX_BODY_BYTES = 64 * 1024;
const MAX_EXTRA_CHARACTERS = 16 * 1024;
/** Keystone acts on these, so they cannot pass as extra attributes. */
const RESERVED = ["federated", "explicit_domain_id", "original_password", "links", "extra", "uuid"];

export const readSmallBody = async <Output>(request: Request, schema: v.GenericSchema<unknown, Output>) =>
  parseInput(schema, await readJson(request, MAX_BODY_BYTES), "request body");

/** The object in a body such as `{"project": {...}}`. */
export async function readAttributes(request: Request, name: string): Promise<JsonObject> {
  const attributes = (await readSmallBody(request, v.record(v.string(), v.unknown())))[name];
  if (!isJsonObject(attributes)) throw invalid(`The body must be of the form {"${name}": {...}}.`);
  return attributes;
}

/** The values that the attributes give to a new row, or to the row `before`. */
export function parseAttributes(fields: Fields, attributes: JsonObject, before?: JsonObject): JsonObject {
  const values: JsonObject = {};
  const extra = new Map(Object.entries(before?.extra ?? {}));
  for (const [given, value] of Object.entries(attributes)) {
    if (RESERVED.includes(given)) throw invalid(`The attribute ${given} is not supported.`);
    const name = given === "id" ? "uuid" : given;
    const field = ownValue(fields, name);
    if (before ? field && !field.internal && sameJson(before[name], value) : value === null) continue;
    if (!field && fields.extra) {
      if (value === null) extra.delete(name);
      else extra.set(name, value);
    } else if (!field?.input || (before && field.only === "create")) {
      throw invalid(`The attribute ${given} cannot be ${before ? "changed" : "set"}.`);
    } else values[name] = parseInput(field.input, value, given);
  }

  const missing = Object.keys(fields).find((name) => fields[name]?.required && !(name in values));
  if (missing && !before) throw invalid(`Missing mandatory parameter: ${missing}`);
  if (fields.extra) values.extra = Object.fromEntries(extra);
  if (JSON.stringify(values.extra ?? {}).length > MAX_EXTRA_CHARACTERS) {
    throw invalid(`The extra attributes are longer than the limit of ${MAX_EXTRA_CHARACTERS} characters.`);
  }
  return values;
}

/** A flag in a query is true unless it says otherwise: `?effective` is `?effective=true`. */
export const isOn = (value: string | null | undefined): boolean =>
  typeof value === "string" && !/^(0|false|no|off)$/i.test(value);
