/** The spellings that Ironic accepts for simple values. */
import * as v from "valibot";
import { isJsonObject, type JsonObject, plainValue } from "../../json.ts";

const TRUE_WORDS = ["1", "t", "true", "on", "y", "yes"];
const FALSE_WORDS = ["0", "f", "false", "off", "n", "no"];

export function toBoolean(value: unknown): boolean | undefined {
  if (typeof value === "object") return undefined;
  const word = String(value).trim().toLowerCase();
  if (TRUE_WORDS.includes(word)) return true;
  return FALSE_WORDS.includes(word) ? false : undefined;
}

/** The canonical form of anything that looks like a UUID. */
export function toUuid(text: string): string | undefined {
  const digits = text.replace(/^(urn:)?(uuid:)?\{?|\}$|-/g, "").toLowerCase();
  return /^[0-9a-f]{32}$/.test(digits)
    ? digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")
    : undefined;
}

export const toMac = (text: string): string | undefined =>
  /^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/i.test(text) ? text.toLowerCase() : undefined;

export const isLogicalName = (text: string): boolean => /^[\w.~-]{1,255}$/.test(text);

function toInteger(value: unknown): number | undefined {
  const plain = plainValue(value);
  const number = typeof plain === "string" && /^\s*[+-]?\d+\s*$/.test(plain) ? Number(plain) : plain;
  return typeof number === "number" && Number.isFinite(number) ? Math.trunc(number) : undefined;
}

/**
 * A schema from a function that returns undefined for what it cannot read. `usual` is the JSON Schema of the
 * spelling that the OpenAPI document gives.
 */
export function converted<Value>(
  convert: (value: unknown) => Value | undefined,
  expected: string,
  usual: JsonObject = {},
) {
  return v.pipe(
    v.unknown(),
    v.rawTransform<unknown, Value>(({ dataset, addIssue, NEVER }) => {
      const value = convert(dataset.value);
      if (value !== undefined) return value;
      addIssue({ message: `expected ${expected}` });
      return NEVER;
    }),
    v.metadata(usual),
  );
}

export const fromText = <Value>(
  convert: (text: string) => Value | undefined,
  expected: string,
  more: JsonObject = {},
) =>
  converted((value) => (typeof value === "string" ? convert(value) : undefined), expected, {
    type: "string",
    ...more,
  });

export const boolean = converted(toBoolean, "true or false", { type: "boolean" });
export const integer = converted(toInteger, "an integer", { type: "integer" });
/** Only a JSON number will do. */
export const strictInteger = converted(
  (value) => {
    const plain = plainValue(value);
    return typeof plain === "number" && Number.isSafeInteger(plain) ? plain : undefined;
  },
  "an integer",
  { type: "integer" },
);
export const logicalName = v.pipe(v.string(), v.check(isLogicalName, 'expected letters, digits and "-._~"'));
export const uuid = fromText(toUuid, "a UUID", { format: "uuid" });
export const mac = fromText(toMac, "a MAC address like 52:54:00:12:34:56");
export const object = v.custom<JsonObject>(isJsonObject, "expected an object");

/** Text that SQLite stores unchanged. */
export const string = (maxLength: number) =>
  v.pipe(
    v.string(),
    v.check(
      (text) => text.length <= maxLength || [...text].length <= maxLength,
      `expected at most ${maxLength} characters`,
    ),
    v.check(
      (text) => !text.includes("\0") && !/\p{Surrogate}/u.test(text),
      "expected valid Unicode text without NUL",
    ),
    v.metadata({ maxLength }),
  );

export const commaList = v.pipe(
  v.string(),
  v.description("With commas between them."),
  v.transform((text) => [...new Set(text.split(",").map((item) => item.trim()))].filter(Boolean)),
);

/** For a value that upstream acts on and Rackwire cannot. */
export const unsupported = (why: string) => v.never(why);
