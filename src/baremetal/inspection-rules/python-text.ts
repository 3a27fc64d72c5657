/** Values as Python prints them, since rules are written against upstream's text: `None`, `True`, `['a']`. */
import { isJsonObject, plainValue } from "../../json.ts";

export function repr(value: unknown): string {
  if (value === null || value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  if (isJsonObject(value)) {
    const pairs = Object.entries(value).map(([key, item]) => `${repr(key)}: ${repr(item)}`);
    return `{${pairs.join(", ")}}`;
  }
  const json = JSON.stringify(value);
  if (typeof value !== "string" || (value.includes("'") && !value.includes('"'))) return json;
  return `'${json.slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

export const str = (value: unknown): string => (typeof value === "string" ? value : repr(value));

/** JSON can carry what neither SQLite nor a URL can. */
export const validText = (text: string): string => text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");

const SPEC =
  /^(?:(?<fill>.)?(?<align>[<>^]))?(?<zero>0)?(?<width>\d{1,3})?(?:\.(?<precision>\d\d?))?(?<type>[sdboxXf])?$/s;
const RADIXES: Record<string, number> = { d: 10, b: 2, o: 8, x: 16, X: 16 };

function unpadded(value: unknown, type: string | undefined, precision: number | undefined) {
  if (typeof value === "string") return (type ?? "s") === "s" ? value.slice(0, precision) : undefined;
  if (typeof value !== "number") return undefined;
  if (type === "f") return value.toFixed(precision ?? 6);
  if (precision !== undefined || type === "s") return undefined;
  if (type === undefined) return String(value);
  if (!Number.isInteger(value)) return undefined;
  const digits = value.toString(RADIXES[type]);
  return type === "X" ? digits.toUpperCase() : digits;
}

/** By what follows the colon in `{count:03d}`. Undefined if that does not suit the value. */
export function formatted(given: unknown, spec: string): string | undefined {
  if (spec === "") return str(given);
  const parts = SPEC.exec(spec)?.groups;
  if (!parts) return undefined;
  const value = plainValue(given);
  const text = unpadded(value, parts.type, parts.precision ? Number(parts.precision) : undefined);
  if (text === undefined) return undefined;
  const { zero, fill = zero ?? " ", align = typeof value === "string" ? "<" : ">" } = parts;
  const width = Number(parts.width ?? 0);
  if (zero && !parts.align && typeof value === "number" && value < 0)
    return `-${text.slice(1).padStart(width - 1, fill)}`;
  const end = { ">": width, "^": Math.floor((width + text.length) / 2) }[align] ?? 0;
  return text.padStart(end, fill).padEnd(width, fill);
}
