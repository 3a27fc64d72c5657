import * as v from "valibot";
import { expect, test } from "vitest";
import { Budget } from "../../../../src/baremetal/inspection-rules/budget.ts";
import { conditionHolds } from "../../../../src/baremetal/inspection-rules/conditions.ts";
import { condition } from "../../../../src/baremetal/inspection-rules/operations-schema.ts";

const inventory = {
  mb: 16_384,
  vendor: "Dell Inc.",
  bmc: "192.0.2.7",
  none: null,
  disks: [],
  yes: true,
  long: `${"a".repeat(5000)}!`,
};
const holds = (op, args, more = {}) =>
  conditionHolds(v.parse(condition, { op, args, ...more }), {
    variables: { inventory },
    masksSecrets: true,
    budget: new Budget(),
  });

test.each([
  ["eq", { values: [1, 1, 1] }, true],
  ["eq", { values: [1, 1, 2] }, false],
  ["eq", { values: [1, "1"] }, false],
  ["eq", { values: [1, "1"], force_strings: true }, true],
  ["eq", [[true, "True"], true], true],
  ["eq", ["{inventory[mb]}", 16_384], true],
  ["eq", ["{inventory[mb]}", "16384"], true],
  [
    "eq",
    {
      values: [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    },
    true,
  ],
  ["lt", { values: [1, 2, 3] }, true],
  ["lt", { values: [1, 2, 2] }, false],
  ["lt", { values: [10, 9], force_strings: true }, true],
  ["gt", ["{inventory[mb]}", 4096], true],
  ["gt", ["{inventory[mb]}", "4096"], true],
  ["gt", ["a", "b"], false],
  ["is-empty", ["{inventory[disks]}"], true],
  ["is-empty", ["{inventory[missing]}"], true],
  ["is-empty", [0], false],
  ["is-none", ["{inventory[none]}"], true],
  ["is-none", [""], false],
  ["is-true", ["{inventory[yes]}"], true],
  ["is-true", ["YES"], true],
  ["is-true", ["{inventory[missing]}"], false],
  ["is-true", [[1]], false],
  ["is-false", [null], true],
  ["is-false", [0], true],
  ["is-false", ["off"], false],
  ["in-net", ["{inventory[bmc]}", "192.0.2.0/24"], true],
  ["in-net", ["{inventory[bmc]}", "192.0.2.8"], false],
  ["in-net", ["{inventory[bmc]}", "2001:db8::/32"], false],
  ["in-net", ["{inventory[none]}", "192.0.2.0/24"], false],
  ["matches", ["{inventory[vendor]}", "Dell"], false],
  ["matches", ["{inventory[vendor]}", "(?i)dell.*"], true],
  ["matches", ["{inventory[mb]}", "\\d{5}"], true],
  ["contains", ["{inventory[vendor]}", "Inc"], true],
  ["contains", ["{inventory[vendor]}", "^Inc"], false],
  ["matches", ["{inventory[long]}", "(a+)+"], false],
  ["one-of", ["{inventory[mb]}", [8192, 16_384]], true],
  ["one-of", ["a", ["b"]], false],
  ["one-of", ["a"], false],
])("%s %j is %s, and its inverse is not", (op, args, expected) => {
  expect([holds(op, args), holds(`!${op}`, args)]).toEqual([expected, !expected]);
});

test.each([
  ["any", [0, 1], true],
  ["any", [0, 0], false],
  ["all", [1, 0], false],
  ["all", [1, 1], true],
  ["first", [0, 1], true],
  ["first", [0, 0], false],
  ["last", [1, 0], false],
  ["last", [0, 1], true],
])("%s of the rounds %j is %s", (multiple, loop, expected) => {
  expect(holds("is-true", ["{item}"], { loop, multiple })).toBe(expected);
});

test("a loop inverts each round, fills a regular expression, and may be one object", () => {
  expect(holds("!is-true", ["{item}"], { loop: [1, 0] })).toBe(true);
  expect(holds("contains", ["{inventory[vendor]}", "^{item}"], { loop: ["HPE", "Dell"] })).toBe(true);
  expect(holds("eq", ["{item[mb]}", 4], { loop: { mb: 4 } })).toBe(true);
});

test.each([
  ["gt", ["{inventory[missing]}", 4], "can be ordered"],
  ["eq", { values: "a" }, "expected a list"],
  ["in-net", ["192.0.2.1", "lan"], "Invalid subnet"],
  ["matches", ["a", "("], "Invalid regex"],
  ["matches", ["a", `(${"ab".repeat(400)}){1000}`], "repeats too much"],
  ["contains", ["{inventory[long]}", "[ab]{1000}".repeat(20)], "steps of regular expressions"],
])("%s fails clearly over bad arguments (%#)", (op, args, message) => {
  expect(() => holds(op, args)).toThrow(message);
});

test("a loop cannot go on for ever", () => {
  expect(() => holds("is-true", ["{item}"], { loop: Array(30_000).fill(0) })).toThrow("20000 operations");
});
