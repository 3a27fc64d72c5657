/** A job's fields, as answers show them. */
import type { Job } from "./store.ts";

export const timestamp = (ms: number | null) =>
  ms === null ? null : [Math.floor(ms / 1000), (ms % 1000) * 1000];

export const showJob = (job: Job) => ({
  id: job.number,
  ops: job.ops.map((op) => op.input),
  status: job.status,
  summary: job.ops.map((op) => op.summary),
  opstatus: job.ops.map((op) => op.status),
  received_ts: timestamp(job.created_at),
  start_ts: timestamp(job.started_at),
  end_ts: timestamp(job.ended_at),
  oplog: job.ops.map((op) =>
    op.log.map(([serial, at, message]) => [serial, timestamp(at), "message", message]),
  ),
  opresult: job.ops.map((op) => op.result),
});
