import { eq, sql } from "drizzle-orm";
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
