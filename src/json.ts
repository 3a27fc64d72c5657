/**
 * JSON that keeps users' numbers. `1.0` and integers above 2^53 would change in a JavaScript number,
 * so they are parsed to raw JSON values, which `JSON.stringify` writes back as they came.
 */
export type JsonObject = Record<string, unknown>;

// The runtime has these; TypeScript's library for our target does not yet.
declare global {
  interface JSON {
    rawJSON(text: string): object;
    isRawJSON?(value: unknown): value is { rawJSON: string };
  }
}

const MAY_HOLD_FRAGILE_NUMBER = /[:,[]\s*(?:-?\d{16}|-?\d+[.eE]|-0)/;

function keepNumber(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source;
  return typeof value === "number" && source !== undefined && source !== String(value)
    ? JSON.rawJSON(source)
    : value;
}

export function parseJson(text: string): unknown {
  return MAY_HOLD_FRAGILE_NUMBER.test(text) ? JSON.parse(text, keepNumber) : JSON.parse(text);
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON?.(value);
}

/** The nearest JavaScript number of a kept number; any other value as it is. */
export function plainValue(value: unknown): unknown {
  return JSON.isRawJSON?.(value) ? Number(value.rawJSON) : value;
}

export function sameJson(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

export const textOrNull = (value: unknown): string | null => (typeof value === "string" ? value : null);

/** For a key that a user gives, which must not find `constructor` and its like. */
export const ownValue = <Value>(record: Record<string, Value>, key: string): Value | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;
