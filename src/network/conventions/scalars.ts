/** Neutron's conversions and validators of simple values. A message is the reason in "Invalid input for ...". */
import * as v from "valibot";
import { plainValue } from "../../json.ts";
import { formatCidrAsGiven } from "../addresses/cidr.ts";
import { formatIp, parseIp } from "../addresses/ip.ts";
import { parseMac } from "../addresses/mac.ts";
import { invalidInput } from "./errors.ts";

export type Schema<Value> = v.GenericSchema<unknown, Value>;

/** A value as an error message quotes it. */
export const quoted = (value: unknown): string =>
  `'${(typeof value === "string" ? value : value === null ? "None" : String(JSON.stringify(value))).slice(0, 300)}'`;

/** Text that `convert` accepts, in the form that it gives. */
export const textAs = <Value>(what: string, convert: (text: string) => Value | undefined): Schema<Value> =>
  v.pipe(
    v.unknown(),
    v.rawTransform(({ dataset: { value }, addIssue, NEVER }) => {
      const converted = typeof value === "string" ? convert(value) : undefined;
      if (converted !== undefined) return converted;
      addIssue({ message: `${quoted(value)} is not a valid ${what}` });
      return NEVER;
    }),
    v.metadata({ type: "string" }),
  );

export const string = (longest = 255): Schema<string> =>
  v.pipe(
    // Half a surrogate pair, or a NUL, would not come back from the database as it went in.
    textAs("string", (text) => (/[\0\p{Surrogate}]/u.test(text) ? undefined : text)),
    v.check(
      (text) => text.length <= longest || [...text].length <= longest,
      ({ input }) => `${quoted(input)} exceeds maximum length of ${longest}`,
    ),
    v.metadata({ maxLength: longest }),
  );

export const name: Schema<string> = v.pipe(
  string(),
  v.check(
    (text) => text === text.trim(),
    ({ input }) => `${quoted(input)} contains leading or trailing whitespace`,
  ),
);

export const isUuid = (text: string): boolean =>
  text.length <= 36 && /^[0-9a-f]{32}$/i.test(text.replaceAll("-", ""));
export const uuid: Schema<string> = v.pipe(
  textAs("UUID", (text) => (isUuid(text) ? text : undefined)),
  v.metadata({ format: "uuid" }),
);

export function toBoolean(given: unknown): boolean {
  const value = plainValue(given);
  const word = typeof value === "object" ? "" : String(value).trim().toLowerCase();
  if (["1", "t", "true", "on", "y", "yes"].includes(word)) return true;
  if (["0", "f", "false", "off", "n", "no"].includes(word)) return false;
  throw invalidInput(`${quoted(value)} cannot be converted to boolean`);
}

export function toInteger(given: unknown): number {
  const value = plainValue(given);
  const isDigits = typeof value === "string" && /^\s*[+-]?\d+\s*$/.test(value);
  const number = isDigits || typeof value === "boolean" ? Number(value) : value;
  if (typeof number === "number" && Number.isSafeInteger(Math.trunc(number))) return Math.trunc(number);
  throw invalidInput(`${quoted(value)} is not an integer`);
}

export const boolean: Schema<boolean> = v.pipe(
  v.unknown(),
  v.transform(toBoolean),
  v.metadata({ type: "boolean" }),
);

export const integer = (least = Number.MIN_SAFE_INTEGER, most = Number.MAX_SAFE_INTEGER): Schema<number> =>
  v.pipe(
    v.unknown(),
    v.transform(toInteger),
    v.metadata({ type: "integer" }),
    v.minValue(least, ({ input }) => `'${input}' is too small - must be at least '${least}'`),
    v.maxValue(most, ({ input }) => `'${input}' is too large - must be no larger than '${most}'`),
  );

export const oneOf = <const Value extends string | number>(values: readonly Value[]): Schema<Value> =>
  v.picklist(values, ({ input }) => `${quoted(input)} is not in valid_values`);

export const list = <Value>(item: Schema<Value>): Schema<Value[]> =>
  v.array(item, ({ input }) => `${quoted(input)} is not a list`);

export const uniqueList = <Value>(item: Schema<Value>): Schema<Value[]> =>
  v.pipe(
    list(item),
    v.check(
      (items) => new Set(items.map((each) => JSON.stringify(each))).size === items.length,
      ({ input }) => `Duplicate items in the list: ${quoted(input)}`,
    ),
  );

/** Null stands for the empty list. */
export const orEmpty = <Value>(items: Schema<Value[]>): Schema<Value[]> =>
  v.pipe(
    v.nullable(items),
    v.transform((given) => given ?? []),
  );

/** The canonical form of an address. */
export function toIp(text: string): string | undefined {
  const parsed = parseIp(text);
  return parsed && formatIp(parsed);
}

/** `address/length`, with the address in canonical form and its host bits kept. */
export const toCidr = (text: string): string | undefined => formatCidrAsGiven(text);

/** Neither all zeros nor the broadcast address. */
export function toMac(text: string): string | undefined {
  const parsed = parseMac(text);
  return parsed && !/^([0:]+|[f:]+)$/.test(parsed) ? parsed : undefined;
}

export const ip = textAs("IP address", toIp);
export const cidr = textAs("IP subnet", toCidr);
export const ipOrCidr = textAs("IP address or subnet", (text) => toIp(text) ?? toCidr(text));
export const mac = textAs("MAC address", toMac);

const DNS_KEYWORDS = /<(project_id|project_name|user_id|user_name)>/g;

/** Empty, or a name of valid labels whose last is not a number. It may end in a dot. */
export function isDnsName(text: string): boolean {
  const labels = text.replace(/\.$/, "").split(".");
  const isNumeric = labels.length > 1 && /^\d+$/.test(labels.at(-1) ?? "");
  return text === "" || (!isNumeric && labels.every((label) => /^(?!-)[a-z0-9-]{1,63}(?<!-)$/.test(label)));
}

/** Empty, or a name that ends in a dot. It may hold keywords such as `<project_id>`. */
export const dnsDomain = textAs("fully qualified domain name", (given) => {
  const text = given.toLowerCase();
  const isValid = text.endsWith(".") && text.length <= 253 && isDnsName(text.replace(DNS_KEYWORDS, "x"));
  return text === "" || isValid ? text : undefined;
});

export const MOST_TAGS = 50;
export const tags: Schema<string[]> = v.pipe(
  uniqueList(string()),
  v.maxLength(MOST_TAGS, `The number of tags exceed the per-resource limit of ${MOST_TAGS}`),
  v.transform((given) => [...given].sort()),
);
