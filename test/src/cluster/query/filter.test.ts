import { expect, test } from "vitest";
import { NO_DATA } from "../../../../src/cluster/query/field.ts";
import { compileFilter, requestedKeys } from "../../../../src/cluster/query/filter.ts";
import { seeded } from "../../policy/random-rules.ts";

const COMPARED_AS = { name: "host name", end: "seconds" };
const ITEM = {
  name: "web.example.com",
  os: "a.b",
  size: 4,
  up: true,
  tags: ["a", 1],
  end: [9, 500],
  ram: NO_DATA,
};

const compile = (filter, options) =>
  compileFilter(
    filter,
    (name) =>
      Object.hasOwn(ITEM, name) ? { get: (item) => item[name], comparedAs: COMPARED_AS[name] } : undefined,
    options,
  );

test.each([
  [null, true],
  [["&"], true],
  [["|"], false],
  [["=", "name", "web"], true],
  [["==", "name", "web.example"], true],
  [["=", "name", "we"], false],
  [["!=", "name", "web"], false],
  [["=", "os", "a"], false],
  [["=", "end", 9], true],
  [[">", "end", 9], false],
  [["=~", "name", "ex.mple"], true],
  [["=[]", "tags", "1"], false],
  [["=", "ram", 1], true],
  [["!=", "ram", 1], false],
])("%j is %s", (filter, verdict) => expect(compile(filter)(ITEM)).toBe(verdict));

const nested = (depth) => (depth === 0 ? null : ["!", nested(depth - 1)]);

test.each(
  [
    ["name", "begins with an operator"],
    [[], "begins with an operator"],
    [["~", "name", "x"], "unknown operator"],
    [["!", null, null], "takes one filter"],
    [["?", "up", 1], "takes a field's name"],
    [["=", "size"], "and a value"],
    [["=", "constructor", 1], "Can't find field"],
    [["=", "size", 1.5], "a string or an integer"],
    [["=", "up", true], "a string or an integer"],
    [["=~", "name", 1], "expected a regular expression"],
    [["=~", "name", "("], "Invalid regex"],
    [["=~", "name", "((a{999}){999}){999}".padEnd(60, "b")], "Invalid regex"],
    [["|", ...Array(200).fill(["=~", "name", "a{999}"])], "too large"],
    [nested(101), "nested at most"],
    [["&", ...Array(20_000).fill(null)], "terms"],
  ].map((each) => each.toReversed()),
)("a malformed filter is refused with '%s'", (message, filter) =>
  expect(() => compile(filter)).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringContaining(message) }),
  ),
);

test.each([
  [["?", "size"]],
  [["<", "size", "4"]],
  [["=~", "size", "4"]],
  [["=[]", "os", "a"]],
  [["=", "name", 1]],
])("%j is an error, or when lenient false", (filter) => {
  expect(() => compile(filter)(ITEM)).toThrow("does not suit");
  expect(compile(filter, { lenient: true })(ITEM)).toBe(false);
});

test("a filter's work is bounded", () => {
  const passes = compile(["=~", "os", "(a+)+[0-9]{999}"]);
  expect(() => passes({ os: "a".repeat(500_000) })).toThrow("too much work");
});

/** Each with the same condition in JavaScript. */
function randomFilter(random, depth) {
  const { below, pick } = random;
  const [size, name] = [below(4), pick(["a", "a.b", "ab", "b"])];
  const isNamed = (item) => `${item.name}.`.startsWith(`${name}.`);
  if (depth === 0 || below(4) === 0)
    return pick([
      [["=", "name", name], isNamed],
      [["=", "name", name], isNamed],
      [["!=", "size", size], (item) => item.size !== size],
      [["<", "size", size], (item) => item.size < size],
      [["<=", "size", size], (item) => item.size <= size],
      [[">", "name", name], (item) => item.name > name],
      [[">=", "name", name], (item) => item.name >= name],
      [["?", "up"], (item) => item.up],
      [["=~", "name", `${name}$`], (item) => new RegExp(`${name}$`).test(item.name)],
      [["=[]", "tags", size], (item) => item.tags.includes(size)],
    ]);
  const operator = pick(["&", "|", "!"]);
  const parts = Array.from({ length: operator === "!" ? 1 : below(4) }, () =>
    randomFilter(random, depth - 1),
  );
  const meaning = (item) => {
    const passed = parts.filter(([, holds]) => holds(item)).length;
    return { "&": passed === parts.length, "|": passed > 0, "!": passed === 0 }[operator];
  };
  return [[operator, ...parts.map(([part]) => part)], meaning];
}

test("random filters mean what they say, and pass no item beyond the names that they ask for", () => {
  const random = seeded(8);
  const items = ["a", "a.b", "a.b.c", "ab", "a-b", "b"].flatMap((name) =>
    [0, 1, 2, 3].map((size) => ({ name, size, up: random.below(2) === 0, tags: [random.below(4)] })),
  );
  let narrowed = 0;
  for (let round = 0; round < 1000; round++) {
    const [filter, meaning] = randomFilter(random, 4);
    const passing = items.filter(compile(filter));
    expect(passing, JSON.stringify(filter)).toEqual(items.filter(meaning));
    const keys = requestedKeys(filter, "name");
    if (!keys) continue;
    narrowed++;
    expect(passing).toEqual(items.filter(({ name }) => keys.some((key) => `${name}.`.startsWith(`${key}.`))));
  }
  expect(narrowed).toBeGreaterThan(50);
});

test("random nonsense is a filter or a 400", () => {
  const { below, pick } = seeded(9);
  const atoms = [
    ..."& | ! ? = != < =~ =[] ( __proto__".split(" "),
    ...Object.keys(ITEM),
    1,
    0.5,
    null,
    true,
    {},
  ];
  const nonsense = (depth) =>
    Array.from({ length: below(4) }, () => (depth > 0 && below(4) === 0 ? nonsense(depth - 1) : pick(atoms)));
  const outcomes = new Set();
  for (let round = 0; round < 5000; round++) {
    try {
      outcomes.add(compile(nonsense(2))(ITEM));
    } catch (error) {
      outcomes.add(error.status ?? error);
    }
  }
  expect(outcomes).toEqual(new Set([true, false, 400]));
});
