/** The operator's overrides, as every request sees them. */
import { cached } from "../db/cached.ts";
import { storedOverrides } from "./store.ts";
import { parseRule, type Rule } from "./syntax.ts";

export const currentOverrides = cached<ReadonlyMap<string, Rule>>(() => {
  const { statement, decode } = storedOverrides();
  return {
    statement,
    decode: (rows) => new Map(decode(rows).map(([name, text]) => [name, parseRule(text)])),
  };
});
