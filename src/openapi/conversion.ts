/** JSON Schema from the valibot schemas that handlers parse with, and from tables of fields. */
import { type ConversionConfig, toJsonSchema } from "@valibot/to-json-schema";
import type { GenericSchema } from "valibot";
import { isJsonObject } from "../json.ts";
import type { Field } from "../resources/field.ts";
import * as s from "./shapes.ts";

/** Holds a schema as it was before a transformation, since what follows one is not about the input. */
const BEFORE = "x-before";

const config = (isQuery: boolean): ConversionConfig => ({
  target: "draft-2020-12",
  // A check that is code cannot be said. A schema that converts by code says its type with `v.metadata`.
  errorMode: "ignore",
  overrideSchema: ({ valibotSchema }) =>
    "check" in valibotSchema && valibotSchema.check === isJsonObject
      ? { type: "object", additionalProperties: true }
      : undefined,
  overrideAction({ valibotAction: action, jsonSchema }) {
    const inner = "metadata" in action && isJsonObject(action.metadata) && action.metadata.parsedBy;
    // Only `parsedBy` sets that key.
    if (inner) return toJsonSchema(inner as GenericSchema, config(isQuery));
    const { pattern, ...patternless } = jsonSchema;
    // JSON Schema's patterns have no flags.
    if ("requirement" in action && action.requirement instanceof RegExp && action.requirement.flags)
      return pattern === action.requirement.source ? patternless : undefined;
    if (isQuery && "operation" in action && action.operation === Number)
      return { type: "integer", minimum: 0 };
    const isTyped = jsonSchema.type !== undefined || jsonSchema.anyOf !== undefined;
    return /transform$/.test(action.type) && isTyped
      ? { [BEFORE]: { ...jsonSchema }, ...jsonSchema }
      : undefined;
  },
});

/** The same schema, with each of those directly within it replaced. */
export function mapChildren(schema: s.Schema, replace: (child: s.Schema) => s.Schema): s.Schema {
  const one = (child: unknown) => (isJsonObject(child) ? replace(child) : child);
  return s.mapValues(schema, (value, keyword) => {
    if (/^(items|additionalProperties|propertyNames)$/.test(keyword)) return one(value);
    if (/^(anyOf|oneOf|allOf|prefixItems)$/.test(keyword) && Array.isArray(value)) return value.map(one);
    return keyword === "properties" && isJsonObject(value) ? s.mapValues(value, one) : value;
  });
}

/** Client generators make better types of a nullable type than of a union with null. */
function simplified({ $schema: _, [BEFORE]: before, ...after }: s.Schema): s.Schema {
  const input = isJsonObject(before)
    ? { ...before, ...("default" in after && { default: after.default }) }
    : after;
  const { anyOf, ...rest } = mapChildren(input, simplified);
  if (rest.type === "number" && rest.enum?.every(Number.isInteger)) rest.type = "integer";
  // These bounds say only that it is an integer.
  if (rest.minimum === Number.MIN_SAFE_INTEGER) delete rest.minimum;
  if (rest.maximum === Number.MAX_SAFE_INTEGER) delete rest.maximum;
  if ("const" in rest) rest.type = typeof rest.const;
  const [first, second, third] = anyOf ?? [];
  if (first && second?.type === "null" && !third) return { ...s.orNull(first), ...rest };
  return anyOf ? { anyOf, ...rest } : rest;
}

// The library's type allows `true` and `false` for any inner schema, but it makes only `items: false`.
const convert = (schema: GenericSchema, isQuery: boolean) =>
  simplified(toJsonSchema(schema, config(isQuery)) as s.Schema);

/** What the schema accepts. */
export const inputOf = (schema: GenericSchema): s.Schema => convert(schema, false);

/** The same for a query's parameters, where text that is read as a number is one. */
export const queryOf = (schema: GenericSchema): s.Schema => convert(schema, true);

/** A request's limits and defaults do not bind an answer, which may also gain properties. */
export function asAnswer(schema: s.Schema): s.Schema {
  const binding = /^(default|pattern|format|(min|max)(imum|Length)|uniqueItems)$/;
  const kept = Object.entries(schema).filter(
    ([keyword, value]) => !binding.test(keyword) && !(keyword === "additionalProperties" && value === false),
  );
  const { minItems: _least, maxItems: _most, ...unbounded }: s.Schema = Object.fromEntries(kept);
  return mapChildren(schema.prefixItems ? Object.fromEntries(kept) : unbounded, asAnswer);
}

/** An answer that has the form of the schema. */
export const answerOf = (schema: GenericSchema): s.Schema => asAnswer(inputOf(schema));

const PLAIN = { text: s.text, integer: s.integer, boolean: s.flag, time: s.time };

/** The type of a field's values, whatever its input may be. */
export const plainTypeOf = ({ type }: Field): s.Schema => (type === "json" ? s.text : PLAIN[type]);

/** How a field is shown, as far as its definition tells. A document keeps the form of its input. */
export function shownField(field: Field): s.Schema {
  const { type, initial, input } = field;
  const given = input && answerOf(input);
  const kind = Array.isArray(initial) ? s.list(s.text) : s.dictionary;
  const values = given?.enum?.filter((value) => value !== null);
  const shown =
    type === "json"
      ? { ...(given?.type ? given : kind), type: kind.type ?? "object" }
      : { ...PLAIN[type], ...(values && { enum: values }) };
  return initial === null ? s.orNull(shown) : shown;
}
