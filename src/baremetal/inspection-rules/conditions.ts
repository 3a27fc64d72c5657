/** Whether a rule's condition holds. */
import ipaddr from "ipaddr.js";
import { invalid } from "../../errors.ts";
import { isJsonObject, type JsonObject, plainValue, sameJson } from "../../json.ts";
import { toBoolean } from "../conventions/scalars.ts";
import { isInNetwork } from "../inspection/addresses.ts";
import type { Budget } from "./budget.ts";
import { interpolate, type Scope } from "./interpolation.ts";
import { type Condition, type ConditionName, namedArguments, roundsOf } from "./operations-schema.ts";
import { str } from "./python-text.ts";
import { findsMatch } from "./regex.ts";

interface Check {
  args: JsonObject;
  /** Upstream makes text of every field, so rules compare one with `"8"` as well as with `8`. */
  hasFields: boolean;
  budget: Budget;
}

function isEqual(one: unknown, other: unknown): boolean {
  if (typeof one !== "object" || typeof other !== "object") return plainValue(one) === plainValue(other);
  if (!isJsonObject(one) || !isJsonObject(other)) return sameJson(one, other);
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => isEqual(one[key], other[key]));
}

const isAlike = (one: unknown, other: unknown, { hasFields }: Check) =>
  isEqual(one, other) || (hasFields && str(one) === str(other));

const asNumber = (value: unknown) =>
  typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;

function isBelow(one: unknown, other: unknown, { hasFields }: Check): boolean {
  if (typeof one === "string" && typeof other === "string") return one < other;
  const [low, high] = [one, other].map((each) => plainValue(hasFields ? asNumber(each) : each));
  if (typeof low === "number" && typeof high === "number") return low < high;
  throw invalid("Only two numbers or two texts can be ordered. Check that the inventory has each field.");
}

function listed(values: unknown): unknown[] {
  if (!Array.isArray(values)) throw invalid("Invalid values: expected a list");
  return values;
}

const chained = (holds: (one: unknown, next: unknown, check: Check) => boolean) => (check: Check) => {
  const given = listed(check.args.values);
  const values = toBoolean(check.args.force_strings) ? given.map(str) : given;
  return values.slice(1).every((next, at) => holds(values[at], next, check));
};

function truthOf(given: unknown): boolean | undefined {
  const value = plainValue(given);
  if (typeof value !== "string") return typeof value === "object" && value !== null ? undefined : !!value;
  return /^(yes|true|no|false)$/i.test(value) ? toBoolean(value) : undefined;
}

function isInSubnet({ args }: Check): boolean {
  const subnet = str(args.subnet);
  const cidr = subnet.includes("/") ? subnet : `${subnet}/${subnet.includes(":") ? 128 : 32}`;
  if (!ipaddr.isValidCIDR(cidr)) throw invalid("Invalid subnet: expected a network like 10.1.0.0/24");
  return isInNetwork(str(args.address), cidr);
}

const OPERATORS: Record<ConditionName, (check: Check) => boolean> = {
  eq: chained(isAlike),
  lt: chained(isBelow),
  gt: chained((one, next, check) => isBelow(next, one, check)),
  "is-empty": ({ args }) => ["", "None", "[]", "{}"].includes(str(args.value)),
  "is-none": ({ args }) => args.value === null,
  "is-true": ({ args }) => truthOf(args.value) === true,
  "is-false": ({ args }) => truthOf(args.value) === false,
  "in-net": isInSubnet,
  matches: ({ args, budget }) => findsMatch(str(args.regex), str(args.value), "whole", budget),
  contains: ({ args, budget }) => findsMatch(str(args.regex), str(args.value), "part", budget),
  "one-of"(check) {
    const { value, values } = check.args;
    const choices = listed(values ?? []);
    if (typeof value === "object")
      check.budget.spend("characters of text", str(value).length * choices.length);
    return choices.some((choice) => isAlike(value, choice, check));
  },
};

export function conditionHolds(condition: Condition, outer: Omit<Scope, "unfilled">): boolean {
  const isInverted = condition.op.startsWith("!");
  // The schema allows only these names.
  const name = condition.op.replace("!", "") as ConditionName;
  const written = Object.entries(namedArguments(condition));
  const unfilled = (text: string) => (name === "is-empty" ? null : text);

  function holdsFor(item: unknown): boolean {
    outer.budget.spend("operations");
    const scope = { ...outer, item, unfilled, keepsTypes: true };
    // Braces count repeats in a regular expression, so only a loop fills them.
    const filled = written.map(([key, value]) => [
      key,
      key === "regex" && item === undefined ? value : interpolate(value, scope),
    ]);
    const check = { args: Object.fromEntries(filled), hasFields: !sameJson(filled, written), ...outer };
    return OPERATORS[name](check) !== isInverted;
  }

  const rounds = roundsOf(condition);
  if (condition.multiple === "last") return holdsFor(rounds.at(-1));
  // Upstream's `first` is the first round that holds, which comes to the same as `any`.
  return condition.multiple === "all" ? rounds.every(holdsFor) : rounds.some(holdsFor);
}
