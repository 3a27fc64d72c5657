/**
 * JSON Schema in few words, for what no valibot schema already says.
 *
 * @example s.object({ name: s.text }, { tags: s.list(s.text) })
 */
export interface Schema {
  type?: string | string[];
  /** Makes it a component of the document, under that name. */
  title?: string;
  description?: string;
  properties?: Properties;
  required?: string[];
  items?: Schema | false;
  anyOf?: Schema[];
  enum?: unknown[];
  [keyword: string]: unknown;
}

export type Properties = Record<string, Schema>;

export const text: Schema = { type: "string" };
export const integer: Schema = { type: "integer" };
export const number: Schema = { type: "number" };
export const flag: Schema = { type: "boolean" };
export const nothing: Schema = { type: "null" };
export const uuid: Schema = { type: "string", format: "uuid" };
export const time: Schema = { type: "string", format: "date-time" };
export const anything: Schema = {};
/** An object whose keys are its user's to choose. */
export const dictionary: Schema = { type: "object", additionalProperties: true };

export const object = (required: Properties, optional: Properties = {}): Schema => ({
  type: "object",
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

/** An object that may lack any of these. */
export const some = (optional: Properties): Schema => object({}, optional);
/** For a request in which any other property is refused. */
export const closed = (schema: Schema): Schema => ({ ...schema, additionalProperties: false });
export const list = (items: Schema): Schema => ({ type: "array", items });
export const texts = list(text);
export const map = (values: Schema): Schema => ({ type: "object", additionalProperties: values });
export const either = (...anyOf: Schema[]): Schema => ({ anyOf });
export const named = (title: string, schema: Schema): Schema => ({ ...schema, title });
export const noted = (description: string, schema: Schema): Schema => ({ ...schema, description });

export const tuple = (...prefixItems: Schema[]): Schema => ({
  type: "array",
  prefixItems,
  minItems: prefixItems.length,
  maxItems: prefixItems.length,
});

export const among = (values: Iterable<string>): Schema => ({ type: "string", enum: [...values] });

export function orNull(schema: Schema): Schema {
  const { type, title, anyOf, enum: values } = schema;
  if (title || "const" in schema) return either(schema, nothing);
  if (anyOf)
    return anyOf.some((each) => each.type === "null") ? schema : { ...schema, anyOf: [...anyOf, nothing] };
  if (!type || [type].flat().includes("null")) return schema;
  return { ...schema, type: [type, "null"].flat(), ...(values && { enum: [...values, null] }) };
}

/** The same schema for each of these names, which have white space between them if they are one text. */
export const each = (names: string | readonly string[], schema: Schema): Properties =>
  Object.fromEntries((typeof names === "string" ? names.split(/\s+/) : names).map((name) => [name, schema]));

export const mapValues = <From, To>(
  values: Record<string, From>,
  convert: (value: From, name: string) => To,
): Record<string, To> =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, convert(value, name)]));

/** The schema of values like this one. It tells nothing of a null, or of an empty list's items. */
export function like(example: unknown): Schema {
  if (example === null || example === undefined) return anything;
  if (Array.isArray(example)) return list(like(example[0]));
  if (typeof example !== "object") return { type: typeof example };
  return Object.keys(example).length > 0 ? object(mapValues({ ...example }, like)) : dictionary;
}

/** With more properties that are always there, and some that may be. */
export const extended = (
  { title: _, ...schema }: Schema,
  required: Properties,
  optional: Properties = {},
): Schema => ({
  ...schema,
  properties: { ...schema.properties, ...required, ...optional },
  required: [...new Set([...(schema.required ?? []), ...Object.keys(required)])].filter(
    (name) => !(name in optional),
  ),
});

export const without = (schema: Schema, ...names: string[]): Schema => ({
  ...schema,
  properties: Object.fromEntries(
    Object.entries(schema.properties ?? {}).filter(([name]) => !names.includes(name)),
  ),
  required: (schema.required ?? []).filter((name) => !names.includes(name)),
});
