import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import { isAmong } from "../../resources/page.ts";
import { type Job, jobs } from "../jobs/store.ts";
import { showJob, timestamp } from "../jobs/view.ts";
import { type Field, type Fields, field, type Source, UNAVAILABLE, uses, type Wanted } from "./field.ts";

/** Upstream's watcher archives a job this long after its end. Lists then leave it out. */
const ARCHIVED_AFTER_MS = 6 * 3600_000;
/** Of those that have ended, so that a list fits in memory. Any job can be asked for by its id. */
const MOST_LISTED = 5000;

const OWN_COLUMNS = ["id", "status", "archived", "received_ts", "start_ts", "end_ts"];

function listed(wanted: Wanted): SQL {
  if (wanted.keys) return isAmong(jobs.table.number, wanted.keys);
  const since = uses(wanted, "archived") ? 0 : Date.now() - ARCHIVED_AFTER_MS;
  return sql`number in (select number from ${jobs.table} where ended_at is null
    union all select number from ${jobs.table}
      where number > (select max(number) from ${jobs.table}) - ${MOST_LISTED} and ended_at >= ${since})`;
}

const areBare = (fields: string[]) => fields.every((name) => OWN_COLUMNS.includes(name));

function list({ db }: Context, fields: string[]) {
  if (areBare(fields)) return undefined;
  return db.get({
    statement: sql`select number from ${jobs.table} where ${listed({ fields, keys: undefined })} order by number`,
    decode: (rows) => rows.map((row) => Number(row.number)),
  });
}

/** Logs and results are most of a job, and most lists show neither. */
function opsColumn(wanted: Wanted): SQL {
  if (uses(wanted, "oplog", "opresult")) return sql`ops`;
  if (areBare(wanted.fields)) return sql`'[]'`;
  return sql`(select json_group_array(json_set(value, '$.log', json('[]'), '$.result', null)) from json_each(ops))`;
}

/** A bare number stands for a job that was asked for, and does not exist. */
async function read({ db }: Context, wanted: Wanted): Promise<(Job | number)[]> {
  const found = await db.get({
    statement: sql`select number, status, created_at, started_at, ended_at, ${opsColumn(wanted)} as ops
      from ${jobs.table} where ${listed(wanted)} order by number`,
    decode: (rows) => rows.map((row) => jobs.decode(row)),
  });
  const byNumber = new Map(found.map((job) => [job.number, job]));
  return wanted.keys?.map(Number).map((number) => byNumber.get(number) ?? number) ?? found;
}

const viewed = (title: string, doc: string, name: keyof ReturnType<typeof showJob>) =>
  field(title, "other", doc, (job: Job) => showJob(job)[name] ?? undefined);

const moment = (title: string, event: string, name: "received_ts" | "start_ts" | "end_ts"): Field<Job> => ({
  ...viewed(title, `When it ${event}, in seconds and microseconds`, name),
  comparedAs: "seconds",
});

function priorityOf({ ops }: Job): number {
  const left = ops.filter((op) => op.endedAt === null).map((op) => op.input.priority);
  return left.length > 0 ? Math.min(...left) : 0;
}

const starts = ({ ops }: Job) => ops.map((op) => timestamp(op.startedAt));

export const jobFields: Fields<Job> = {
  id: field("ID", "number", "Job ID", (job) => job.number),
  status: field("Status", "text", "Job status", (job) => job.status),
  priority: field("Priority", "number", "The most urgent priority of the opcodes that are left", priorityOf),
  archived: field(
    "Archived",
    "bool",
    "Whether it ended over six hours ago",
    ({ ended_at }) => ended_at !== null && ended_at < Date.now() - ARCHIVED_AFTER_MS,
  ),
  received_ts: moment("Received", "was received", "received_ts"),
  start_ts: moment("Start", "started", "start_ts"),
  end_ts: moment("End", "ended", "end_ts"),
  ops: viewed("OpCodes", "Its opcodes", "ops"),
  summary: viewed("Summary", "Each opcode's summary", "summary"),
  opstatus: viewed("OpCode_status", "Each opcode's status", "opstatus"),
  opresult: viewed("OpCode_result", "Each opcode's result", "opresult"),
  oplog: viewed("OpCode_log", "Each opcode's log", "oplog"),
  oppriority: field("OpCode_prio", "other", "Each opcode's priority", ({ ops }) =>
    ops.map((op) => op.input.priority),
  ),
  opstart: field("OpCode_start", "other", "When each opcode started", starts),
  opexec: field("OpCode_exec", "other", "The same as opstart", starts),
  opend: field("OpCode_end", "other", "When each opcode ended", ({ ops }) =>
    ops.map((op) => timestamp(op.endedAt)),
  ),
};

const evenIfMissing = (name: string, own: Field<Job>): Field<Job | number> => ({
  ...own,
  get(job) {
    if (typeof job !== "number") return own.get(job);
    return name === "id" ? job : UNAVAILABLE;
  },
});

export const jobSource: Source<Job | number> = {
  key: "id",
  fields: Object.fromEntries(
    Object.entries(jobFields).map(([name, own]) => [name, evenIfMissing(name, own)]),
  ),
  read,
  list,
};
