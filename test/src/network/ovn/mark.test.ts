import { sql } from "drizzle-orm";
import { beforeEach, expect, it } from "vitest";
import { pruneEntries } from "../../../../src/changelog/store.ts";
import { ensureAttachment, markAt, provenanceOf, rememberPruned } from "../../../../src/network/ovn/mark.ts";
import { useNetworkInProcess } from "../../../support/network-in-process.ts";

const database = useNetworkInProcess();
const HOUR = 3_600_000;

const write = (sequence, at) =>
  database.rows(`insert into change_log (sequence, type, resource_id, projects, payload, request_id, created_at)
    values (${sequence}, '', '', '[]', '{}', '', ${at})`);
const restoreTo = (sequence) => database.rows(`delete from change_log where sequence > ${sequence}`);
const prune = (most = 100) =>
  database.context().db.batch([rememberPruned(99 * HOUR, most), pruneEntries(99 * HOUR, most)]);
const mark = (sequence) => markAt(database.context(), sequence);
const judge = (text) => database.context().db.get(provenanceOf(text));

beforeEach(async () => {
  await ensureAttachment(database.context());
  await database.context().db.batch([sql`delete from change_log`, sql`delete from change_log_hours`]);
  for (const sequence of [1, 2, 3]) await write(sequence, HOUR + sequence);
});

it("is its deployment's own, before and after its entry is pruned", async () => {
  const before = await mark(2);
  expect(await judge(before)).toBe("own");
  for (const _ of [1, 2, 3]) await prune(1);
  expect(await database.rows("select * from change_log")).toEqual([]);
  expect([await judge(before), await judge(await mark(3))]).toEqual(["own", "own"]);
});

it("is lost to a restored copy, even once that has written past it and been pruned", async () => {
  const ahead = await mark(3);
  await restoreTo(1);
  expect(await judge(ahead)).toBe("lost");
  for (const sequence of [2, 3, 4]) await write(sequence, 2 * HOUR + sequence);
  expect(await judge(ahead)).toBe("lost");
  await prune();
  expect(await judge(ahead)).toBe("lost");
});

it.each(["another:2:3600002", "", "'; --"])("%j is foreign", async (text) => {
  expect(await judge(text)).toBe("foreign");
});
