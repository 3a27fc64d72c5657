import { expect, test } from "vitest";
import { Budget } from "../../../../src/baremetal/inspection-rules/budget.ts";
import { interpolate } from "../../../../src/baremetal/inspection-rules/interpolation.ts";

const variables = {
  node: { name: "n1", owner: null },
  inventory: {
    count: 8,
    offset: -5,
    flags: ["vmx", "it's"],
    disks: [{ name: "sda", rotational: true }],
    serial: "{node.name}",
    bmc: { password: "hunter2", user: "root" },
  },
};
const fill = (value, more = {}) =>
  interpolate(value, {
    variables,
    masksSecrets: true,
    budget: new Budget(),
    unfilled: (text) => text,
    ...more,
  });

test.each([
  ["{node.name}-{inventory[count]}", "n1-8"],
  ["{inventory[count]}", "8"],
  ["{node.owner}", "None"],
  ["{inventory[disks][0][name]}", "sda"],
  ["{inventory[disks]}", "[{'name': 'sda', 'rotational': True}]"],
  ["{inventory[flags]}", `['vmx', "it's"]`],
  ["{{{node.name!r}}}", "{'n1'}"],
  [
    "{inventory[count]:03d} {inventory[offset]:04} {inventory[count]:.1f} {inventory[count]:b}",
    "008 -005 8.0 1000",
  ],
  ["{node.name:*^5}|{node.name:3}|{node.name:>3}|{node.name:.1}", "*n1**|n1 | n1|n"],
  ["", ""],
])("%s becomes %s, as in Python", (template, text) => expect(fill(template)).toBe(text));

test.each([
  "{inventory[nothing]} of {node.name}",
  "{item}",
  "pass{word",
  "{}",
  "{node.name:d}",
  "{node.name:>999999999}",
  "{node.constructor}",
  "{node.__proto__}",
  "{node.name.length}",
  "{inventory[flags][length]}",
])("%s cannot be filled, and stays as it is", (template) => expect(fill(template)).toBe(template));

test("fills keys and nested values", () => {
  expect(fill({ "{node.name}": [1, { at: "{node.name}" }] })).toEqual({ n1: [1, { at: "n1" }] });
});

test("fills the fields of a loop's item, but none that a machine reported", () => {
  expect(fill("{item[value]}", { item: { value: "is {node.name}" } })).toBe("is n1");
  expect(fill("{item}", { item: "{inventory[serial]}" })).toBe("{node.name}");
  expect(fill("{item}", { item: "{item}{item}" })).toBe("{item}{item}");
});

test("masks a secret however it is reached", () => {
  expect(fill("{inventory[bmc][password]} {inventory[bmc]}")).toBe(
    "****** {'password': '******', 'user': 'root'}",
  );
  expect(fill("{inventory!r}")).not.toContain("hunter2");
  expect(fill("{inventory[bmc][password]}", { masksSecrets: false })).toBe("hunter2");
});

test("stops before text grows without bound", () => {
  expect(() => fill("{node.name:999}".repeat(10_000))).toThrow("characters of text");
});
