import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { bridgeByName, bridges } from "../../../src/bridges/store.ts";
import { pruneEntries } from "../../../src/changelog/store.ts";
import { change, guard } from "../../../src/db/change.ts";
import { Database } from "../../../src/db/database.ts";
import { ApiError, conflict, interruptionIn } from "../../../src/errors.ts";
import { useDatabase } from "../../support/database.ts";

const database = useDatabase();
const entry = (name) => ({ type: "test", resourceId: name, payload: {} });
const row = (name) => bridges.build({ name, uuid: crypto.randomUUID(), token_hash: crypto.randomUUID() });
const logged = async (name) =>
  (await database.rows(`select 1 from change_log where resource_id = '${name}'`)).length;
const stored = (name) => database.context().db.get(bridgeByName(name));

const create = (name, context = database.context()) =>
  change(context, async () => ({
    writes: [bridges.insert(row(name))],
    entries: [entry(name)],
    result: name,
    onDuplicate: (columns) => conflict(columns),
  }));

const increment = (name, context) =>
  change(context, async () => {
    const before = await stored(name);
    const { writes } = bridges.update(before, { away_ms: before.away_ms + 1 });
    return { writes, entries: [entry(name)], result: undefined };
  });

test("concurrent changes to one row all count, each with one log entry", async () => {
  await create("counted");
  await Promise.all(Array.from({ length: 10 }, () => increment("counted", database.context())));
  expect(await stored("counted")).toMatchObject({ away_ms: 10, revision: 10 });
  expect(await logged("counted")).toBe(11);
});

test("a failed guard undoes the writes before it, and the change is planned again", async () => {
  let plans = 0;
  const result = await change(database.context(), async () => {
    const name = `plan-${++plans}`;
    const holds = plans === 1 ? sql`null` : sql`${plans} = 3`;
    return { writes: [bridges.insert(row(name)), guard(holds)], entries: [entry(name)], result: name };
  });
  expect(result).toBe("plan-3");
  expect([await stored("plan-1"), await stored("plan-2"), await logged("plan-1")]).toEqual([
    undefined,
    undefined,
    0,
  ]);
  expect(await stored("plan-3")).toBeDefined();
});

test("a duplicate is refused by the batch itself, and leaves no log entry", async () => {
  await create("taken");
  await expect(create("taken")).rejects.toMatchObject({ status: 409, message: "bridges.name" });
  expect(await logged("taken")).toBe(1);
});

test.each(["before", "after"])(
  "an unclear error %s the commit applies the change exactly once",
  async (moment) => {
    await create(moment);
    let failures = 1;
    const context = database.context(async (statements) => {
      const results = moment === "after" || failures === 0 ? await database.d1.batch(statements) : undefined;
      if (failures-- > 0) throw new Error("D1_ERROR: Network connection lost.");
      return results;
    });
    await increment(moment, context);
    expect((await stored(moment)).away_ms).toBe(1);
    expect(await logged(moment)).toBe(2);
  },
);

test("a database that stays away is an interruption, which no rule can take for a refusal", async () => {
  const context = database.context(() => Promise.reject(new Error("D1_ERROR: D1 DB is overloaded.")));
  const error = await create("never", context).catch((thrown) => thrown);
  expect(error).not.toBeInstanceOf(ApiError);
  // Out of a Durable Object comes only the message.
  expect(interruptionIn(new Error(error.message))).toMatch(/^The database did not answer/);
});

test("a write without a log entry is a bug", async () => {
  const plan = async () => ({ writes: [bridges.insert(row("silent"))], entries: [], result: undefined });
  await expect(change(database.context(), plan)).rejects.toThrow("change log");
});

test("an invocation cannot make more queries than Cloudflare allows", async () => {
  const db = new Database({ prepare: () => ({ bind() {} }), batch: async () => [] });
  const selects = Array.from({ length: 100 }, () => sql`select 1`);
  for (let batch = 0; batch < 10; batch++) await db.batch(selects);
  await expect(db.batch([sql`select 1`])).rejects.toThrow("More than 1000 queries");
});

test("pruning removes only expired entries, and sequence numbers keep rising", async () => {
  const { db } = database.context();
  await create("pruned");
  const [{ last, count }] = await database.rows(
    "select max(sequence) as last, count(*) as count from change_log",
  );
  await db.batch([pruneEntries(Date.now() - 3_600_000, 1000)]);
  expect(await database.rows("select count(*) as count from change_log")).toEqual([{ count }]);
  await db.batch([pruneEntries(Date.now() + 1000, 1000)]);
  await create("later");
  expect(await database.rows("select sequence from change_log")).toEqual([{ sequence: last + 1 }]);
});

test("a request that a retry has superseded can no longer commit", async () => {
  const context = database.context();
  await database.rows(`insert into superseded_requests values ('${context.requestId}', 0)`);
  await expect(create("superseded", context)).rejects.toMatchObject({ status: 409 });
  expect([await stored("superseded"), await logged("superseded")]).toEqual([undefined, 0]);
});
