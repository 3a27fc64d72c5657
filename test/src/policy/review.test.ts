import { expect, it } from "vitest";
import { baremetalRules } from "../../../src/baremetal/policy.ts";
import { defineRules } from "../../../src/policy/access.ts";
import { review } from "../../../src/policy/review.ts";

const GET = "baremetal:node:get";
const check = (rules) => review(rules, [baremetalRules]);
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const chain = (length, rule) =>
  Object.fromEntries(times(length, (at) => [`r${at}`, rule(`rule:r${at + 1}`)]));

it.each([
  ["a syntax error", { [GET]: "role:a or" }, `"${GET}": it ends too soon`],
  ["a syntax error in an unused rule", { other: "(role:a" }, '"other": a bracket is not closed'],
  ["a rule with no value", { [GET]: null }, `"${GET}": it has no value`],
  ["a number", { [GET]: 1 }, `"${GET}": it is not text`],
  ["several checks as one item of a list", { [GET]: [["role:a or role:b"]] }, "must be one check"],
  [
    "a missing rule",
    { [GET]: "rule:a", a: "not rule:typo" },
    '"a": it refers to rule:typo, which is not defined',
  ],
  ["a circle", { a: "rule:b", b: "rule:a" }, '"a": it goes round in a circle: a -> b -> a'],
  ["a circle through a default", { service_role: `rule:${GET}` }, `service_role -> ${GET} -> service_role`],
  ["doubling", chain(15, (next) => `${next} or ${next}`), '"r0": with the rules that it refers to'],
  ["a long chain", chain(1500, (next) => next), '"r0": its references go more than'],
  [
    "too much for SQL",
    { [GET]: times(31, (at) => `'${at}':%(node.owner)s`).join(" or ") },
    "resource 31 times",
  ],
  ["too deep for SQL", { [GET]: `${"not ".repeat(40)}project_id:%(node.owner)s` }, "resource 41 times"],
  ["showing passwords", { show_password: "role:admin" }, '"show_password": it must stay "!"'],
  ["showing instance secrets", { show_instance_secrets: "" }, '"show_instance_secrets": it must stay "!"'],
])("refuses %s, naming the rule", (_what, rules, told) => {
  expect(check(rules).problems.join("\n")).toContain(told);
});

it("blames only the rule that is wrong, not those that refer to it", () => {
  expect(check({ [GET]: "rule:a", a: "oops" }).problems).toEqual([expect.stringMatching(/^"a"/)]);
});

it("accepts every default written out as an override", () => {
  expect(
    check(Object.fromEntries([...baremetalRules].map(([name, { text }]) => [name, text]))).problems,
  ).toEqual([]);
});

it("lists the names that have no effect, and keeps them", () => {
  const rules = {
    [GET]: "rule:staff",
    staff: "rule:admin_api",
    admin_api: "@",
    is_node_lessee: "@",
    typo: "rule:spare",
    spare: "@",
  };
  expect(check(rules)).toMatchObject({ problems: [], rules, unused: ["is_node_lessee", "typo", "spare"] });
});

it("notes the finer rules that an override leaves alone, and a name that two APIs share", () => {
  const other = defineRules([{ rule: "!", names: ["service_role"] }]);
  const { notes } = review({ "baremetal:node:update": "!", service_role: "@" }, [baremetalRules, other]);
  expect(notes).toEqual([
    expect.stringContaining("baremetal:node:update:owner"),
    expect.stringContaining("2 APIs"),
  ]);
});
