/** Turns a create body or a JSON patch into field values, by a resource's definition. */
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { isJsonObject, type JsonObject, sameJson } from "../../json.ts";
import type { Field, Fields } from "../../resources/field.ts";
import type { Resource, RowOf } from "../../resources/resource.ts";
import { applyAt, type Operation, segments } from "./json-patch.ts";
import { requireVersion } from "./versions.ts";

type Changes<Own extends Fields> = Partial<RowOf<Resource<Own>>>;

function parseValue(name: string, field: Field, value: unknown): unknown {
  // Upstream takes "1" for a flag, but not 1.
  if (field.type === "boolean" && typeof value === "number")
    throw invalid(`Invalid ${name}: expected true or false`);
  if (value !== null && value !== undefined && field.input) return parseInput(field.input, value, name);
  if (field.required) throw invalid(`'${name}' is a required property`);
  if (value === null && field.neverNull) throw invalid(`Invalid ${name}: it cannot be null`);
  return field.initial;
}

export function parseCreate<Own extends Fields>(
  resource: Resource<Own>,
  body: unknown,
  version: number,
): Changes<Own> {
  if (!isJsonObject(body)) throw invalid("The request body must be a JSON object.");
  const values: JsonObject = {};
  for (const [name, value] of Object.entries(body)) {
    const field = resource.field(name);
    if (!field?.input || field.only === "update") {
      throw invalid(`Additional properties are not allowed ('${name}' was unexpected)`);
    }
    if (value !== null && value !== field.initial) requireVersion({ version }, field.since);
    values[name] = parseValue(name, field, value);
  }
  for (const [name, field] of resource.entries)
    if (field.required) values[name] ??= parseValue(name, field, null);
  // Each value has just passed its field's schema.
  return values as Changes<Own>;
}

/** The fields that a patch touches, if it may. */
export function patchedFields<Own extends Fields>(
  resource: Resource<Own>,
  patch: Operation[],
  version: number,
) {
  const touched = new Map<string, Field>();
  for (const operation of patch) {
    const [name = ""] = segments(operation);
    const field = resource.field(name);
    if (!field?.input || field.only === "create") {
      const allowed = resource.entries.filter(([, each]) => each.input && each.only !== "create");
      throw invalid(
        `Cannot patch ${operation.path}. Only the following can be updated: ${allowed.map(([each]) => each).join(", ")}`,
      );
    }
    requireVersion({ version }, field.since);
    touched.set(name, field);
  }
  return touched;
}

/** The patch that gives fields these values. Undefined removes one. */
export const settingPatch = (values: JsonObject): Operation[] =>
  Object.entries(values).map(([name, value]) => ({
    op: value === undefined ? "remove" : "add",
    path: `/${name}`,
    value,
  }));

/** The values that the patch changes. Removing a field brings back its initial value. */
export function applyPatch<Own extends Fields>(
  resource: Resource<Own>,
  row: JsonObject,
  patch: Operation[],
  version: number,
): Changes<Own> {
  const changes: JsonObject = {};
  for (const [name, field] of patchedFields(resource, patch, version)) {
    let value = row[name];
    for (const operation of patch) {
      const [root, ...inside] = segments(operation);
      if (root !== name) continue;
      const removed = field.required ? undefined : field.initial;
      value = inside.length === 0 && operation.op === "remove" ? removed : applyAt(value, inside, operation);
    }
    const parsed = parseValue(name, field, value);
    if (!sameJson(parsed, row[name])) changes[name] = parsed;
  }
  // As in `parseCreate`.
  return changes as Changes<Own>;
}
