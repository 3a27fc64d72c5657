import { expect, it } from "vitest";
import { parsePolicyFile } from "../../cli/policy-file.ts";

it.each([
  ["a sample that is all comments", '# Why\n#"a:b": "role:x"\n', {}],
  ["a marker and nothing else", "---\n# none\n", {}],
  ["quoted rules", "\"a:b\": \"!\"\n'c': ''\n", { "a:b": "!", c: "" }],
  ["bare names and rules", "a:b: role:x or rule:c # why\r\n", { "a:b": "role:x or rule:c" }],
  ["a folded rule", "a: >-\n  role:x or\n  role:y\n", { a: "role:x or role:y" }],
  ["anchors", 'a: &staff "role:x"\nb: *staff\n', { a: "role:x", b: "role:x" }],
  ["JSON with tabs and lists", '{\n\t"a": [["role:x"], []]\n}', { a: [["role:x"], []] }],
  ["a rule that is repeated unchanged", "a: role:x\na: role:x\n", { a: "role:x" }],
])("reads %s", (_what, text, rules) => expect(parsePolicyFile(text)).toEqual(rules));

it.each([
  ["a bare !, which would allow everyone", "a: role:x\nb: !\n", 'line 2: put the ! of "b" in quotes'],
  ["an empty file", "\n", "rackwire policy reset"],
  ["a bare @", "a: @\n", "line 1: not valid YAML"],
  ["two rules for one name", "a: role:x\n\na: role:y\n", 'line 3: "a" has a different rule'],
  ["two documents", "a: role:x\n---\nb: role:y\n", "line 2: a second document"],
  ["very many brackets", `a: b\nc: ${"[".repeat(40_000)}`, "line 2: the file is nested too deeply"],
  ["a list", "- a\n", "line 1: expected lines like"],
])("refuses %s", (_what, text, told) => expect(() => parsePolicyFile(text)).toThrow(told));
