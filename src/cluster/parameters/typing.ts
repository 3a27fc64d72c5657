/** Gives the values of a user's dictionary their types, as leniently as upstream: "2G" is a size, "true" a boolean. */
import { isJsonObject, type JsonObject, ownValue } from "../../json.ts";
import { OpError } from "../conventions/errors.ts";
import type { Parameters, ParameterValue } from "./parameter-schema.ts";

export type ValueType = "string" | "boolean" | "size" | "integer" | "float";
export type Types = Record<string, ValueType>;

const typeError = (message: string) => new OpError("TypeEnforcementError", message);

/** A value as upstream's messages show it. */
export function shown(value: unknown): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Python's truth. */
export const isEmpty = (value: unknown): boolean =>
  !value || (typeof value === "object" && Object.keys(value).length === 0);

const MEBIBYTES: Record<string, number> = { m: 1, g: 1024, t: 1024 * 1024 };

/** In MiB, rounded up to a multiple of four; or what is wrong with it. */
function parseSize(value: unknown): number | string {
  const [, digits, unit = "m"] = /^(\d+\.?\d*|\.\d+)\s*([a-zA-Z]+)?$/.exec(shown(value)) ?? [];
  if (digits === undefined) return "Invalid format";
  const scale = MEBIBYTES[/^([mgt])(i?b)?$/.exec(unit.toLowerCase())?.[1] ?? ""];
  if (!scale) return `Unknown unit: ${unit}`;
  const size = Math.ceil((Number(digits) * scale) / 4) * 4;
  return Number.isSafeInteger(size) ? size : "Too large";
}

function parseNumber(value: unknown, text: RegExp): number {
  if (typeof value === "string") return text.test(value.trim()) ? Number(value) : Number.NaN;
  return typeof value === "number" || typeof value === "boolean" ? Number(value) : Number.NaN;
}

export const parseFloating = (value: unknown) => parseNumber(value, /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i);

function typedValue(name: string, type: ValueType, value: unknown): ParameterValue {
  const invalid = (what: string = type) =>
    typeError(`'${name}' (value ${shown(value)}) is not a valid ${what}`);
  switch (type) {
    case "string":
      if (typeof value !== "string" && value !== false) throw invalid();
      return value || "";
    case "boolean":
      if (typeof value !== "string" || value === "") return !isEmpty(value);
      if (!/^(true|false)$/i.test(value)) throw invalid();
      return value.toLowerCase() === "true";
    case "size": {
      const size = parseSize(value);
      if (typeof size === "string") throw invalid(`size. error: ${size}`);
      return size;
    }
    case "integer": {
      const number = Math.trunc(parseNumber(value, /^[-+]?\d+$/));
      if (!Number.isSafeInteger(number)) throw invalid();
      return number;
    }
    case "float": {
      const number = parseFloating(value);
      if (!Number.isFinite(number)) throw invalid();
      return number;
    }
  }
}

export function asParameterDictionary(given: unknown): JsonObject {
  if (!isJsonObject(given)) throw typeError(`Expected dictionary, got '${shown(given)}'`);
  return given;
}

export function typed(types: Types, given: unknown): Parameters {
  const entries = Object.entries(asParameterDictionary(given)).map(([name, value]) => {
    const type = ownValue(types, name);
    if (!type) throw typeError(`Unknown parameter '${name}'`);
    return [name, typedValue(name, type, value)];
  });
  return Object.fromEntries(entries);
}

/** Each parameter has the type of its default, a number being an integer, unless `others` says otherwise. */
export function typesOf(defaults: Parameters, others: Types = {}): Types {
  const typeOf = (value: ParameterValue): ValueType =>
    typeof value === "number" ? "integer" : typeof value === "string" ? "string" : "boolean";
  const own = Object.entries(defaults).map(([name, value]) => [name, others[name] ?? typeOf(value)]);
  return Object.fromEntries(own);
}

/** The overrides after a change. A value among `removing` takes its parameter's override away. */
export function overridden<Values extends Parameters>(
  types: Types,
  current: Partial<Values>,
  given: unknown,
  removing: unknown[] = ["default"],
): Partial<Values> {
  const merged = Object.entries({ ...current, ...asParameterDictionary(given) });
  const changes = new Map(Object.entries(asParameterDictionary(given)));
  const kept = merged.filter(([name, value]) => !(changes.has(name) && removing.includes(value)));
  // `types` describes `Values`.
  return typed(types, Object.fromEntries(kept)) as Partial<Values>;
}
