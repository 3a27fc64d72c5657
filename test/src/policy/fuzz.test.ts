import { sql } from "drizzle-orm";
import { beforeAll, expect, test } from "vitest";
import { defineRules } from "../../../src/policy/access.ts";
import { evaluate, Flag } from "../../../src/policy/evaluate.ts";
import { review } from "../../../src/policy/review.ts";
import { parseRule, RuleSyntaxError } from "../../../src/policy/syntax.ts";
import { fuzz, ODD_TEXTS, randomJson, spoilText } from "../../support/fuzz.ts";
import { useNetworkInProcess } from "../../support/network-in-process.ts";
import { randomCaller, randomRule, VALUES } from "./random-rules.ts";

const WORDS = [...ODD_TEXTS, " not ", " and ", " or ", "%(", ")s", "%%", "rule:", "field:a:", "=~^", "@"];
const DEFAULTS = defineRules([{ rule: "role:admin", names: ["a", "b"] }]);

function print(rule) {
  const quote = rule.left?.includes("'") ? '"' : "'";
  const spelt = (part) => (typeof part === "string" ? part.replaceAll("%", "%%") : `%(${part.attribute})s`);
  switch (rule.kind) {
    case "constant":
      return rule.value ? "@" : "!";
    case "reference":
      return `rule:${rule.name}`;
    case "field":
      return `field:any:${rule.attribute}=${rule.prefix ? "~^" : ""}${rule.value}`;
    case "comparison":
      // A literal that needs no quotes gets none, since the right side may end in one.
      return `${rule.literal && !/^(True|False|None|0|-?[1-9]\d*)$/.test(rule.left) ? quote + rule.left + quote : rule.left}:${rule.right.map(spelt).join("")}`;
    case "not":
      return `not ${print(rule.rule)}`;
    default:
      return `( ${rule.rules.map(print).join(` ${rule.kind} `)} )`;
  }
}

function parsed(text) {
  try {
    return parseRule(text);
  } catch (error) {
    if (error instanceof RuleSyntaxError) return undefined;
    throw error;
  }
}

fuzz(
  "text is a syntax error, or a rule that reads the same once printed",
  { cases: 4000, kinds: ["refused", "read"] },
  (random, note) => {
    const rule = parsed(note(spoilText(random, randomRule(random, ["a"], 2), WORDS)));
    if (!rule) return "refused";
    const printed = print(rule);
    // The printer may choose the one kind of quote that makes the whole word a string.
    if (!/(^| )(['"])\S*\2( |$)/.test(printed)) expect(parseRule(printed)).toEqual(rule);
    return "read";
  },
);

fuzz(
  "overrides of any shape have problems, or are stored in a form that passes again and can be judged",
  { cases: 1500, kinds: ["refused", "stored"] },
  (random, note) => {
    const { many, pick } = random;
    const names = ["a", "b", "c", "__proto__", "toString"];
    const check = () => (random.oneIn(3) ? spoilText(random, "role:a", WORDS) : randomRule(random, names, 0));
    const makers = [
      () => randomRule(random, names, 2),
      () => many(2, () => many(2, check)),
      () => randomJson(random),
    ];
    const given = note(Object.fromEntries(random.some(3, names).map((name) => [name, pick(makers)()])));
    const { problems, rules } = review(given, [DEFAULTS]);
    if (problems.length > 0) return "refused";
    expect(review(rules, [DEFAULTS])).toMatchObject({ problems: [], rules });
    const named = (name) => (Object.hasOwn(rules, name) ? parseRule(rules[name]) : DEFAULTS.get(name)?.rule);
    expect(evaluate(named("a"), { credentials: randomCaller(random), target: {}, named })).toBeTypeOf(
      "boolean",
    );
    return "stored";
  },
);

test.each([
  ["brackets", "(".repeat(500_000)],
  ["closing brackets", `@${")".repeat(500_000)}`],
  ["negations", `${"not ".repeat(200_000)}@`],
  ["alternatives", `${"@ or ".repeat(100_000)}@`],
  ["attributes", `role:${"%(a)s".repeat(100_000)}`],
  ["unclosed attributes", `role:${"%(a".repeat(200_000)}`],
  ["quotes", `${"'".repeat(500_000)}:a`],
  ["lists", Array(50_000).fill(["@"])],
])("a rule of very many %s is a problem, and no crash", (_, rule) => {
  expect(review({ a: rule }, [DEFAULTS]).problems).toHaveLength(1);
});

const database = useNetworkInProcess();
const TEXTS = [...VALUES, "true", "0"];
const ROWS = TEXTS.flatMap((owner, at) =>
  [true, false, null].map((shared, more) => ({
    owner,
    lessee: TEXTS[(at + 5 * more) % TEXTS.length],
    shared,
  })),
);
const targetOf = ({ owner, lessee, shared }) => ({ "node.owner": owner, "node.lessee": lessee, shared });
const COLUMNS = targetOf({ owner: sql`owner`, lessee: sql`lessee`, shared: new Flag(sql`shared`) });

beforeAll(() =>
  database.context().db.batch([
    sql`create table held (id integer primary key, owner text, lessee text, shared integer)`,
    sql`insert into held select key, value ->> 'owner', value ->> 'lessee', value ->> 'shared'
      from json_each(${JSON.stringify(ROWS)})`,
  ]),
);

async function expectSameRows(cases) {
  const judged = cases.map(({ text, credentials }) => {
    const on = (target) => evaluate(parseRule(text), { credentials, target, named: () => undefined });
    const condition = on(COLUMNS);
    const where = typeof condition === "boolean" ? sql.raw(String(condition)) : condition;
    return {
      allowed: ROWS.flatMap((row, id) => (on(targetOf(row)) ? [id] : [])),
      statement: sql`select json_group_array(id) as ids from held where ${where}`,
    };
  });
  const results = await database.context().db.batch(judged.map(({ statement }) => statement));
  for (const [at, { allowed }] of judged.entries())
    expect(JSON.parse(results[at][0].ids), JSON.stringify(cases[at])).toEqual(allowed);
  return judged.some(({ allowed }) => allowed.length > 0 && allowed.length < ROWS.length);
}

fuzz(
  "a rule that passes review picks in SQL the rows that it allows one at a time",
  { cases: 4, kinds: [true] },
  (random) => {
    const { pick } = random;
    const attribute = () => pick(["shared", "node.owner"]);
    const value = () => pick(["True", "true", "False", "1", "0", "None", "p1", "T"]);
    const others = [
      () => `field:any:${attribute()}=${pick(["", "", "~^"])}${value()}`,
      () => `${pick(["True", "False", "None", "1", "is_admin_project", "role"])}:%(${attribute()})s`,
    ];
    const cases = Array.from({ length: 200 }, () => ({
      text: randomRule(random, ["other", "other", "other"], pick([0, 1, 2, 5])).replace(
        /rule:other|unknown:[^\s(]*(\(\S*?\)s[^\s()]*)*(?=[\s)]|$)/g,
        (word) => pick(others)() + ")".repeat(word.split(")").length - word.split("(").length),
      ),
      credentials: randomCaller(random),
    }));
    return expectSameRows(cases.filter(({ text }) => review({ a: text }, [DEFAULTS]).problems.length === 0));
  },
);

test.each([
  "not True:%(shared)s",
  "1:%(shared)s",
  "field:any:shared=1",
  "field:any:shared=~^T",
  "field:any:node.owner=True",
])(
  "%s tells flags from text in SQL too",
  async (text) => void (await expectSameRows([{ text, credentials: {} }])),
);
