import { sql } from "drizzle-orm";
import { describe, expect, it } from "vitest";
import { Access, defineRules } from "../../../src/policy/access.ts";
import { evaluate } from "../../../src/policy/evaluate.ts";
import { listsToText, parseRule } from "../../../src/policy/syntax.ts";
import { useDatabase } from "../../support/database.ts";
import { randomCaller, randomRule, seeded, VALUES } from "./random-rules.ts";

const credentials = {
  user_id: "u1",
  project_id: "p1",
  domain_id: null,
  roles: ["Member", "É"],
  is_admin_project: true,
};
const target = { owner: "p1", lessee: null, public: true, share: "100%" };

const judge = (rule, more = {}) =>
  evaluate(parseRule(typeof rule === "string" ? rule : listsToText(rule)), {
    credentials,
    target,
    named: () => undefined,
    ...more,
  });

describe("a rule means what it does to oslo.policy", () => {
  it.each([
    ["", true],
    ["!", false],
    ["@ or ! and !", true],
    ["! and ! OR @", true],
    ["not ! and !", false],
    ["(@ or !) and !", false],
    ["role:MEMBER", true],
    ["role:é", true],
    ["roles:member", false],
    ["(project_id:%(owner)s)", true],
    ["project_id:%(absent)s", false],
    ["not project_id:%(absent)s", true],
    ["domain_id:None", true],
    ["unknown:None", false],
    ["None:%(lessee)s", true],
    ["'None':%(lessee)s", true],
    ["True:%(public)s", true],
    ["is_admin_project:True", true],
    ["is_admin_project:true", false],
    ["'p1-p1':%(owner)s-%(owner)s", true],
    ["'100%':100%%", true],
    ["rule:missing", false],
    ["constructor:%(constructor)s", false],
    [[], true],
    [[[]], false],
    [[["role:member", "role:admin"]], false],
    [[["role:admin"], [], "role:member"], true],
  ])("%j is %s", (rule, verdict) => expect(judge(rule)).toBe(verdict));
});

describe("unlike oslo.policy", () => {
  it.each([null, "None"])("a caller whose project is %j does not hold what has no holder", (project_id) => {
    expect(judge("project_id:%(lessee)s", { credentials: { project_id } })).toBe(false);
  });

  it.each([
    " ",
    "admin",
    "role:",
    "role:%s",
    "role:a role:b",
    "(role:a",
    "role:a)",
    "@ or",
    "'a':'b'",
    "'a:b",
    "http://x",
  ])("%j is an error rather than a refusal of everyone", (rule) => expect(() => parseRule(rule)).toThrow());
});

it("counts the caller's attributes as the target's only in an API that says so", () => {
  const rules = defineRules([
    { rule: "project_id:%(project_id)s and domain_id:%(domain_id)s", names: ["own"] },
  ]);
  const mirrored = new Access({ rules, callerInTarget: true }, new Map(), credentials);
  expect(mirrored.allows("own")).toBe(true);
  expect(mirrored.allows("own", { project_id: "p2" })).toBe(false);
  expect(new Access({ rules }, new Map(), credentials).allows("own")).toBe(false);
});

describe("in SQL", () => {
  const database = useDatabase();

  it("a rule picks exactly the rows that it allows one at a time", async () => {
    const rows = VALUES.flatMap((owner) => VALUES.map((lessee) => [owner, lessee]));
    await database
      .context()
      .db.batch([
        sql`create table held (id integer primary key, owner text, lessee text)`,
        sql`insert into held select key, value ->> 0, value ->> 1 from json_each(${JSON.stringify(rows)})`,
      ]);
    const random = seeded(1);
    const cases = [];
    while (cases.length < 300) {
      const [text, inner] = [randomRule(random, ["inner"]), randomRule(random)];
      const [rule, named] = [parseRule(text), parseRule(inner)];
      const subject = { credentials: randomCaller(random), callerInTarget: random.pick([true, false]) };
      const on = (owner, lessee) =>
        evaluate(rule, {
          ...subject,
          named: () => named,
          target: { "node.owner": owner, "node.lessee": lessee },
        });
      const condition = on(sql`owner`, sql`lessee`);
      const allowed = rows.flatMap((row, id) => (on(...row) ? [id] : []));
      const label = JSON.stringify({ text, inner, ...subject });
      if (typeof condition === "boolean") expect(allowed.length, label).toBe(condition ? rows.length : 0);
      else
        cases.push({
          label,
          allowed,
          statement: sql`select json_group_array(id) as ids from held where ${condition}`,
        });
    }
    const results = await database.context().db.batch(cases.map((each) => each.statement));
    for (const [at, { label, allowed }] of cases.entries())
      expect(JSON.parse(results[at][0].ids), label).toEqual(allowed);
  });
});
