/** BIOS values: between what users send, what the machine's registry allows, and what the API shows. */
import * as v from "valibot";
import type { BiosAttributes, ReportedBiosSetting } from "../../bridges/protocol/commands.ts";
import { invalid } from "../../errors.ts";
import { plainValue } from "../../json.ts";
import { integer, string, toBoolean } from "../conventions/scalars.ts";
import type { BiosSetting, GivenSetting } from "./store.ts";

type Value = BiosAttributes[string];

const value = v.pipe(v.unknown(), v.transform(plainValue), v.union([string(4096), v.number(), v.boolean()]));

export const requestedSettings = v.strictObject({
  settings: v.array(v.object({ name: v.pipe(string(255), v.nonEmpty("expected a name")), value })),
});

const within = (number: number, least: number | null, most: number | null) =>
  number >= (least ?? number) && number <= (most ?? number);

/** The value in the type that the registry gives it, or undefined if the registry does not allow it. */
function fitted(given: Value, known: BiosSetting): Value | undefined {
  if (known.read_only) return undefined;
  const text = String(given);
  switch (known.attribute_type) {
    case "Enumeration":
      return known.allowable_values.length === 0 || known.allowable_values.includes(text) ? text : undefined;
    case "Integer": {
      const parsed = v.safeParse(integer, text);
      return parsed.success && within(parsed.output, known.lower_bound, known.upper_bound)
        ? parsed.output
        : undefined;
    }
    case "Boolean":
      return toBoolean(given);
    case "String":
      return within(text.length, known.min_length, known.max_length) ? text : undefined;
    default:
      return given;
  }
}

/** Throws, naming the settings but not their values, if any does not fit. */
export function attributesFor(
  settings: { name: string; value: Value }[],
  cached: BiosSetting[],
): BiosAttributes {
  const byName = new Map(cached.map((setting) => [setting.name, setting]));
  const attributes = new Map<string, Value>();
  const wrong: string[] = [];
  for (const { name, value } of settings) {
    const known = byName.get(name);
    const fit = known ? fitted(value, known) : value;
    if (fit === undefined) wrong.push(name);
    else attributes.set(name, fit);
  }
  if (wrong.length === 0) return Object.fromEntries(attributes);
  throw invalid(
    `invalid value for setting(s): ${wrong.join(", ")}. Check what the node's BIOS settings allow, with detail.`,
  );
}

/** Upstream shows every value as text, and booleans as Python spells them. */
const shown = (value: Value) => (typeof value === "boolean" ? (value ? "True" : "False") : String(value));

export const toStored = (reported: ReportedBiosSetting): GivenSetting => ({
  name: reported.name,
  value: reported.value === null ? null : shown(reported.value),
  attribute_type: reported.type,
  allowable_values: reported.allowed,
  lower_bound: reported.lowerBound,
  upper_bound: reported.upperBound,
  min_length: reported.minLength,
  max_length: reported.maxLength,
  read_only: reported.readOnly,
  reset_required: reported.resetRequired,
  unique: reported.unique,
});
