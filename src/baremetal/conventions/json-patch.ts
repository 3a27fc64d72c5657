/** The part of JSON Patch (RFC 6902) that Ironic accepts. It copies what it changes and never mutates. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { isJsonObject } from "../../json.ts";

const MAX_SEGMENTS = 25;

const path = v.pipe(
  v.string(),
  v.regex(/^(\/[^/]+)+$/, "expected a path like /extra/key"),
  v.check((text) => text.split("/").length <= MAX_SEGMENTS, `expected at most ${MAX_SEGMENTS} levels`),
);

export const patchSchema = v.pipe(
  v.array(
    v.pipe(
      v.strictObject({ op: v.picklist(["add", "replace", "remove"]), path, value: v.optional(v.unknown()) }),
      v.check(({ op, value }) => op === "remove" || value !== undefined, "add and replace need a value"),
    ),
  ),
  v.maxLength(1000),
);

export type Operation = v.InferOutput<typeof patchSchema>[number];

export const segments = (operation: Operation): string[] =>
  operation.path
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));

/** Applies the operation at `path` inside `target`, and returns the new target. */
export function applyAt(target: unknown, path: string[], operation: Operation): unknown {
  const [key, ...rest] = path;
  if (key === undefined) return operation.value;
  const refuse = (reason: string) =>
    invalid(`Couldn't apply patch '${operation.op} ${operation.path}'. Reason: ${reason}`);
  const adding = rest.length === 0 && operation.op === "add";
  const removing = rest.length === 0 && operation.op === "remove";

  if (Array.isArray(target)) {
    const index = key === "-" ? target.length : /^(0|[1-9]\d*)$/.test(key) ? Number(key) : Number.NaN;
    if (!(index < target.length + (adding ? 1 : 0))) throw refuse(`the list has no position '${key}'`);
    if (adding) return target.toSpliced(index, 0, operation.value);
    return removing
      ? target.toSpliced(index, 1)
      : target.with(index, applyAt(target[index], rest, operation));
  }

  if (!isJsonObject(target)) throw refuse(`what should hold '${key}' is not an object`);
  if (!adding && !Object.hasOwn(target, key))
    throw refuse(`can't ${operation.op} a non-existent object '${key}'`);
  if (removing) return Object.fromEntries(Object.entries(target).filter(([name]) => name !== key));
  return { ...target, [key]: applyAt(target[key], rest, operation) };
}
