import { eq, type SQL, sql } from "drizzle-orm";
import type { Origin } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { choice, integer, json, optionalText, time } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import type { JobStatus, JobWork, Op } from "./stored-work.ts";

const UNFINISHED = "ended_at is null";

export const jobs = new Resource({
  table: "cluster_jobs",
  key: "number",
  fields: {
    /** Its id in the API. */
    number: integer({ unique: true }),
    status: choice<JobStatus>("queued"),
    ops: json<Op[]>([]),
    /** Until the job ends: its opcodes whole, if they hold secrets. */
    sealed: optionalText(),
    /** The steps of the opcode that is running. */
    work: json<JobWork | null>(null),
    origin: json<Origin>({ requestId: "", actor: null }),
    started_at: time(),
    ended_at: time(),
  },
  partialIndexes: [{ name: "unfinished", on: "number", where: UNFINISHED }],
});

export type Job = RowOf<typeof jobs>;

export const jobNumbered = (number: number) => jobs.one(eq(jobs.table.number, number));

export const lastJobNumber = (): Query<number> => ({
  statement: sql`select coalesce(max(number), 0) as last from ${jobs.table}`,
  decode: ([row]) => Number(row?.last),
});

export const unfinishedJobs = (): Query<Pick<Job, "number" | "work">[]> => ({
  statement: sql`select number, work from ${jobs.table} where ${sql.raw(UNFINISHED)} order by number`,
  decode: (rows) => rows.map((row) => jobs.decode(row)),
});

export const hasUnfinishedJobs = (): Query<boolean> => ({
  statement: sql`select 1 from ${jobs.table} where ${sql.raw(UNFINISHED)} limit 1`,
  decode: (rows) => rows.length > 0,
});

export const startedJobs = (): Query<Pick<Job, "number" | "ops">[]> => ({
  statement: sql`select number, ops from ${jobs.table} where ${sql.raw(UNFINISHED)} and status != 'queued'`,
  decode: (rows) => rows.map((row) => jobs.decode(row)),
});

const MOST_PRUNED = 1000;

/** The last job stays, so that no number is given twice, and so does any that an unfinished job depends on. */
export const pruneJobs = (endedBefore: number): SQL => sql`
  delete from ${jobs.table} where number in (
    select number from ${jobs.table}
    where ended_at < ${endedBefore}
      and number < coalesce(
        (select number from ${jobs.table} where created_at >= ${endedBefore} order by number limit 1),
        (select max(number) from ${jobs.table}))
      and number not in (
        select needed.value ->> 0
        from ${jobs.table} as waiter, json_each(waiter.ops) as op, json_each(op.value, '$.input.depends') as needed
        where waiter.${sql.raw(UNFINISHED)} and needed.type = 'array')
    limit ${MOST_PRUNED})`;
