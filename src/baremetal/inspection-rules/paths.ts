/** Places in JSON documents. Only a document's own keys count, and nothing is changed in place. */
import { invalid } from "../../errors.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import type { Budget } from "./budget.ts";

const MAX_LEVELS = 20;

/** From `/extra/key` or `extra.key`. */
export function splitPath(text: string): string[] {
  const keys = text.includes("/") ? text.replace(/^\/|\/$/g, "").split("/") : text.split(".");
  if (keys.includes("") || keys.length > MAX_LEVELS)
    throw invalid(`Invalid path: expected one like /extra/key or extra.key, of at most ${MAX_LEVELS} levels`);
  return keys;
}

function child(holder: unknown, key: string): unknown {
  if (Array.isArray(holder)) return /^\d+$/.test(key) ? holder[Number(key)] : undefined;
  return isJsonObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;
}

export const valueAt = (document: unknown, path: string[]): unknown => path.reduce(child, document);

/** It makes the objects on the way. Undefined removes the key. */
export function withValueAt(
  document: JsonObject,
  [key = "", ...rest]: string[],
  value: unknown,
  budget: Budget,
): JsonObject {
  budget.spend("characters of text", Object.keys(document).length);
  if (rest.length > 0) {
    const inner = child(document, key) ?? {};
    if (!isJsonObject(inner)) throw invalid(`Invalid path: '${key}' is not an object`);
    return { ...document, [key]: withValueAt(inner, rest, value, budget) };
  }
  const { [key]: _removed, ...others } = document;
  return value === undefined ? others : { ...document, [key]: value };
}
