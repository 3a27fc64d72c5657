/** `GET /2/jobs/ID/wait`: answers once a job differs from what the caller last saw. */
import * as v from "valibot";
import type { Context } from "../../context.ts";
import { invalid } from "../../errors.ts";
import { sameJson } from "../../json.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { asDictionary } from "../conventions/request.ts";
import { Absence } from "../query/field.ts";
import { jobFields } from "../query/jobs.ts";
import { clusterObject } from "./cluster-object.ts";
import { type Job, jobNumbered } from "./store.ts";
import { showJob } from "./view.ts";

const LONGEST_WAIT_MS = 10_000;

export const lastSeen = v.object(
  {
    fields: v.array(
      v.string("The 'fields' parameter should be a list of names"),
      "The 'fields' parameter should be a list",
    ),
    previous_job_info: v.nullish(v.array(v.unknown(), "The 'previous_job_info' parameter should be a list")),
    previous_log_serial: v.nullish(v.number("The 'previous_log_serial' parameter should be a number")),
  },
  "Required parameter 'fields' is missing",
);

function fieldOf(job: Job, name: string): unknown {
  const value = Object.hasOwn(jobFields, name) ? jobFields[name]?.get(job) : null;
  return value instanceof Absence ? null : value;
}

/** Null if nothing has changed in time. */
export async function waitForChange(context: Context, number: number, body: unknown) {
  const parsed = v.safeParse(lastSeen, asDictionary(body));
  if (!parsed.success) throw invalid(parsed.issues[0].message);
  const { fields, previous_job_info, previous_log_serial } = parsed.output;
  const deadline = Date.now() + LONGEST_WAIT_MS;
  for (let seen: number | undefined; ; ) {
    const job = await context.db.get(jobNumbered(number));
    if (!job) throw noSuchResource();
    const job_info = fields.map((name) => fieldOf(job, name));
    const log_entries = showJob(job)
      .oplog.flat()
      .filter(([serial]) => Number(serial) > (previous_log_serial ?? 0));
    const isNews = log_entries.length > 0 || !sameJson(job_info, previous_job_info);
    if (isNews || job.ended_at !== null) return { job_info, log_entries };
    if (job.revision === seen || Date.now() >= deadline) return null;
    seen = job.revision;
    await clusterObject(context.env).changeAfter(number, seen, deadline - Date.now());
  }
}
