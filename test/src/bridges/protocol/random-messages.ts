/** Values that a schema of the protocol mostly accepts, made by walking it. */
import * as v from "valibot";
import { ODD_TEXTS, randomJson, randomText } from "../../../support/fuzz.ts";

export const UUID = "11111111-1111-4111-8111-111111111111";

/** Text that each of the protocol's patterns can be met with. */
const TEXTS = [UUID, `req-${UUID}`, "a", "a.b", "52:54:00:00:00:01", "192.0.2.1", "ab".repeat(32), "0", ""];
const NUMBERS = [0, 1, 2, 100, 1024, 65_535, 2 ** 31, -1, 0.5];

function firstFit(random, schema, choices) {
  return random.shuffled(choices).find((each) => v.is(schema, each)) ?? choices[0];
}

export function randomMessage(random, schema) {
  const { many, oneIn, pick } = random;
  const inner = (part) => randomMessage(random, part);
  switch (schema.type) {
    case "object":
    case "strict_object":
      return Object.fromEntries(
        Object.entries(schema.entries)
          .filter(([, part]) => !(part.type === "optional" && oneIn(2)))
          .map(([key, part]) => [key, inner(part)]),
      );
    case "optional":
      return inner(schema.wrapped);
    case "nullable":
    case "nullish":
      return oneIn(3) ? null : inner(schema.wrapped);
    case "union":
    case "variant":
      return inner(pick(schema.options));
    case "array":
      return many(2, () => inner(schema.item));
    case "tuple":
      return schema.items.map(inner);
    case "record":
      return Object.fromEntries(many(2, () => [inner(schema.key), inner(schema.value)]));
    case "picklist":
      return pick(schema.options);
    case "literal":
      return schema.literal;
    case "string":
      return firstFit(random, schema, [...TEXTS, pick(ODD_TEXTS), randomText(random)]);
    case "number":
      return firstFit(random, schema, NUMBERS);
    case "boolean":
      return oneIn(2);
    case "custom":
      return firstFit(random, schema, [{}, randomJson(random, 2)]);
    case "unknown":
      return randomJson(random, 2);
    default:
      throw new Error(`The fuzzer cannot make a value of the type ${schema.type}`);
  }
}
