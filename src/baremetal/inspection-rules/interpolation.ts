/**
 * Python's replacement fields, as in `https://{inventory[bmc_address]}`. A field only reads JSON, and what a
 * machine reported is never itself searched for fields.
 */
import { isJsonObject, type JsonObject } from "../../json.ts";
import { MASK, mask } from "../conventions/masking.ts";
import type { Budget } from "./budget.ts";
import { valueAt } from "./paths.ts";
import { formatted, repr, str, validText } from "./python-text.ts";

export interface Scope {
  variables: JsonObject;
  /** The round of a loop. It is part of the rule, so it may have fields of its own. */
  item?: unknown;
  masksSecrets: boolean;
  budget: Budget;
  /** Text that is one field and nothing else becomes the field's value, of whatever type. */
  keepsTypes?: boolean;
  /** Applied to what comes from the variables. */
  escape?: ((text: string) => string) | undefined;
  /** What becomes of text with a field that cannot be filled. */
  unfilled(text: string): unknown;
}

const TOKENS = /(\{\{|\}\}|\{[^{}]{1,500}\}|[{}])/;
const FIELD = /^\{(?<path>\w+(?:\.\w+|\[[^\]]+\])*)(?:!(?<conversion>[sr]))?(?::(?<spec>.*))?\}$/s;
const KEYS = /\[([^\]]+)\]|\w+/g;

function read(path: string[], scope: Scope): unknown {
  const value = valueAt({ ...scope.variables, item: scope.item }, path);
  if (value === undefined) return undefined;
  scope.budget.spend("characters of text", JSON.stringify(value).length);
  if (path[0] === "item") return interpolate(value, { ...scope, item: undefined });
  if (!scope.masksSecrets || value === null) return value;
  return path.some((key) => mask("", key) === MASK) ? MASK : mask(value);
}

/** Undefined if the token is no field, or names nothing. */
function fieldValue(token: string, scope: Scope): unknown {
  const { path: written, conversion, spec } = FIELD.exec(token)?.groups ?? {};
  const path = [...(written ?? "").matchAll(KEYS)].map(([word, bracketed]) => bracketed ?? word);
  const value = written ? read(path, scope) : undefined;
  if (value === undefined || (scope.keepsTypes && !conversion && !spec)) return value;
  const text = formatted(conversion ? (conversion === "r" ? repr : str)(value) : value, spec ?? "");
  scope.budget.spend("characters of text", text?.length ?? 0);
  return text && scope.escape && path[0] !== "item" ? scope.escape(validText(text)) : text;
}

function fill(text: string, scope: Scope): unknown {
  const parts = text.split(TOKENS).flatMap((token, at) => {
    if (at % 2 === 0) return token || [];
    return [token === "{{" || token === "}}" ? token[0] : fieldValue(token, scope)];
  });
  if (parts.includes(undefined)) return scope.unfilled(text);
  return parts.length === 1 ? parts[0] : parts.map(str).join("");
}

/** Fills the fields of every text in the value, keys included. */
export function interpolate(value: unknown, scope: Scope): unknown {
  scope.budget.spend("characters of text", typeof value === "string" ? value.length + 1 : 1);
  if (typeof value === "string") return fill(value, scope);
  if (Array.isArray(value)) return value.map((each) => interpolate(each, scope));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [str(interpolate(key, scope)), interpolate(each, scope)]),
  );
}
