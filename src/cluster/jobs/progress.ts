/** How a job's row moves. Nothing here reads or writes. */
import type { Plan } from "../../db/change.ts";
import { type Changes, together } from "../conventions/record.ts";
import { jobEntry } from "./new-job.ts";
import { type Job, jobs } from "./store.ts";
import type { FinalStatus, LogLine, Op } from "./stored-work.ts";

/** The log is in the job's row, which has a limit. */
const LOG = { lines: 500, lineLength: 1000 };
const PRECEDING_FAILED = ["OpExecError", ["Preceding opcode failed"]];

/** Undefined once the job has ended. */
export const currentOp = (job: Job): Op | undefined => job.ops.find((op) => op.endedAt === null);

export const withOp = (job: Job, changes: Partial<Op>): Job => ({
  ...job,
  ops: job.ops.map((op) => (op === currentOp(job) ? { ...op, ...changes } : op)),
});

export function withLog(job: Job, messages: string[]): Job {
  const last = Math.max(0, ...job.ops.map((op) => op.log.at(-1)?.[0] ?? 0));
  const lines = messages.map(
    (message, index): LogLine => [last + index + 1, Date.now(), message.slice(0, LOG.lineLength)],
  );
  return withOp(job, { log: [...(currentOp(job)?.log ?? []), ...lines].slice(-LOG.lines) });
}

export function opBegun(job: Job, status: "waiting" | "running"): Job {
  const startedAt = currentOp(job)?.startedAt ?? Date.now();
  return { ...withOp(job, { status, startedAt }), status, started_at: job.started_at ?? startedAt };
}

/** Anything but success ends the later opcodes too. */
export function opEnded(job: Job, status: FinalStatus, result: unknown): Job {
  const endedAt = Date.now();
  const ended = { ...withOp(job, { status, result: result ?? null, endedAt }), work: null };
  if (status === "success" && currentOp(ended)) return ended;
  const rest = { status, result: status === "error" ? PRECEDING_FAILED : result, endedAt };
  const ops = ended.ops.map((op) => (op.endedAt === null ? { ...op, ...rest } : op));
  return { ...ended, ops, status, sealed: null, ended_at: endedAt };
}

/** The change that takes a job from one state to the next, with whatever else goes with it. */
export function moveJob(before: Job, after: Job, ...others: (Changes | undefined)[]): Plan<Job> {
  const { row, writes } = jobs.update(before, after);
  return { ...together(...others, { writes, entries: [jobEntry(row, before)] }), result: row };
}
