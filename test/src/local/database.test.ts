/** The database of `rackwire serve`, held to miniflare's D1 in the same workerd. */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { DATABASE_OBJECT } from "../../../cli/serve/database.ts";

const ENTRY = `
import unsafe from "workerd:unsafe";
export * from "./local-database.js";

async function run(db, batch) {
  try {
    const results = await db.batch(batch.map(([sql, ...values]) => db.prepare(sql).bind(...values)));
    return results.map(({ results, meta }) => ({ results, read: meta.rows_read, written: meta.rows_written }));
  } catch (error) {
    return error.message;
  }
}

export default {
  async fetch(request, env) {
    const { binding, batches, reset } = await request.json();
    if (reset) await unsafe.abortAllDurableObjects();
    return Response.json(await Promise.all(batches.map((batch) => run(env[binding], batch))));
  },
};`;

const folder = mkdtempSync(join(tmpdir(), "rackwire-"));
let runtime;

async function send(binding, batches, reset = false) {
  const body = JSON.stringify({ binding, batches, reset });
  return (await runtime.dispatchFetch("http://worker/", { method: "POST", body })).json();
}

/** Sends the batches to both at once, and gives the outcomes, which must be the same. */
async function both(...batches) {
  const outcomes = await send("DB", batches);
  expect(outcomes).toEqual(await send("D1", batches));
  return outcomes;
}

const rowsOf = async (sql, ...values) => (await both([[sql, ...values]]))[0][0].results;

beforeAll(async () => {
  const contents = readFileSync(join(inject("buildDirectory"), "local-database.js"), "utf8");
  runtime = new Miniflare({
    modules: [
      { type: "ESModule", path: "entry.js", contents: ENTRY },
      { type: "ESModule", path: "local-database.js", contents },
    ],
    compatibilityDate: "2026-04-01",
    compatibilityFlags: ["unsafe_module"],
    durableObjects: {
      LOCAL_DATABASE: { ...DATABASE_OBJECT, unsafeUniqueKey: "local", unsafePreventEviction: false },
    },
    d1Databases: ["D1"],
    defaultPersistRoot: folder,
    cf: false,
  });
  await both([
    ["create table racks (name text primary key, units integer check (units > 0))"],
    ["create table machines (rack text references racks (name))"],
  ]);
});

afterAll(async () => {
  await runtime.dispose();
  rmSync(folder, { recursive: true });
});

test.each(["", "a\u0000b", "ünï 🖥", "'); drop table racks", 0, -1.5, 2 ** 53 - 1, true, false, null])(
  "the value %j is bound and read as D1 does it",
  async (value) => {
    const [row] = await rowsOf("select ?1 as value, typeof(?1) as type", value);
    expect(row.value).toBe(typeof value === "boolean" ? Number(value) : value);
  },
);

test.each([
  ["UNIQUE constraint failed: racks.name", "insert into racks values ('a', 2)"],
  ["CHECK constraint failed", "insert into racks values ('b', 0)"],
  ["FOREIGN KEY constraint failed", "insert into machines values ('b')"],
  ["no such table", "select * from switches"],
  ["too many SQL variables", `select 1 in (${Array(101).fill("?")})`],
])("%s undoes the whole batch, in D1's words", async (message, sql) => {
  const [outcome] = await both([["insert into racks values ('a', 1)"], [sql]]);
  expect([outcome, await rowsOf("select * from racks")]).toEqual([expect.stringContaining(message), []]);
});

test("a batch that fails takes nothing from those that share its commit", async () => {
  const adding = (name, units) => ["insert into racks values (?, ?)", name, units];
  await both([adding("before", 1)], [adding("failing", 1), adding("bad", 0)], [adding("after", 1)]);
  expect(await rowsOf("select name from racks order by name")).toEqual([
    { name: "after" },
    { name: "before" },
  ]);
});

test("it answers again, with its rows, after its object is reset", async () => {
  await send("DB", [[["insert into racks values ('kept', 1)"]]]);
  const [[{ results }]] = await send("DB", [[["select units from racks where name = 'kept'"]]], true);
  expect(results).toEqual([{ units: 1 }]);
});
