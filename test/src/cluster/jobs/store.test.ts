import { beforeEach, expect, test } from "vitest";
import { jobs, lastJobNumber, pruneJobs } from "../../../../src/cluster/jobs/store.ts";
import { useDatabase } from "../../../support/database.ts";

const database = useDatabase();
const EXPIRY = 100;
const old = { created_at: 1, ended_at: 2 };
const unfinished = (depends) => ({ created_at: 1, ops: [{ input: { depends } }] });

beforeEach(() => database.rows("delete from cluster_jobs"));

test.each([
  ["the last job, whose number is then not given again", [old, old, old], [3]],
  ["jobs that ended lately", [old, { created_at: 1, ended_at: 200 }, old, old], [2, 4]],
  ["young jobs", [old, { created_at: 150, ended_at: 200 }, { created_at: 160 }], [2, 3]],
  [
    "unfinished jobs, and what they depend on",
    [old, old, unfinished([[2, []]]), unfinished(null)],
    [2, 3, 4],
  ],
])("pruning keeps %s", async (_, rows, kept) => {
  const { db } = database.context();
  await db.batch(rows.map((row, index) => jobs.insert(jobs.build({ ...row, number: index + 1 }))));
  await db.batch([pruneJobs(EXPIRY)]);
  expect((await db.get(jobs.all())).map(({ number }) => number)).toEqual(kept);
  expect(await db.get(lastJobNumber())).toBe(rows.length);
});
