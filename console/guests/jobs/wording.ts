/** A job in words. */
import * as v from "valibot";
import type { Job, JobBrief } from "../resources.ts";

const VERBS = new Map(
  Object.entries({
    INSTANCE_CREATE: "Create",
    INSTANCE_REMOVE: "Delete",
    INSTANCE_STARTUP: "Start",
    INSTANCE_SHUTDOWN: "Stop",
    INSTANCE_REBOOT: "Reboot",
    INSTANCE_MIGRATE: "Migrate",
    INSTANCE_FAILOVER: "Fail over",
    INSTANCE_SET_PARAMS: "Change",
    INSTANCE_REINSTALL: "Reinstall",
    INSTANCE_RENAME: "Rename",
    INSTANCE_GROW_DISK: "Grow a disk of",
    INSTANCE_REPLACE_DISKS: "Replace the disks of",
    INSTANCE_ACTIVATE_DISKS: "Activate the disks of",
    BACKUP_EXPORT: "Export",
    NODE_SET_PARAMS: "Change host",
    NODE_MIGRATE: "Migrate the guests of",
    NODE_EVACUATE: "Evacuate",
    CLUSTER_SET_PARAMS: "Change the cluster",
  }),
);

/** An opcode's summary is like `INSTANCE_STARTUP(web)`. */
function split(summary: string) {
  const [, opcode = summary, subject = ""] = /^(\w+)\((.*)\)$/s.exec(summary) ?? [];
  return { opcode, subject };
}

export const titleOf = ({ summary }: Pick<JobBrief, "summary">): string =>
  summary
    .map(split)
    .map(({ opcode, subject }) => {
      const verb = VERBS.get(opcode) ?? opcode.charAt(0) + opcode.slice(1).toLowerCase().replaceAll("_", " ");
      return `${verb} ${subject}`.trim();
    })
    .join(", ");

const isAboutGuest = (opcode: string) => /^(INSTANCE|BACKUP)_/.test(opcode);

/** The summaries that the jobs of one guest can have. */
export const summariesAbout = (guest: string): string[] =>
  [...VERBS.keys()].filter(isAboutGuest).map((opcode) => `${opcode}(${guest})`);

const ACTIVITIES = new Map(
  Object.entries({
    INSTANCE_CREATE: "Creating",
    INSTANCE_REMOVE: "Deleting",
    INSTANCE_STARTUP: "Starting",
    INSTANCE_SHUTDOWN: "Stopping",
    INSTANCE_REBOOT: "Rebooting",
    INSTANCE_MIGRATE: "Migrating",
    INSTANCE_FAILOVER: "Failing over",
    INSTANCE_REINSTALL: "Reinstalling",
  }),
);

/** What a running job is doing to its guest, if that is more to the point than the guest's status. */
export const activityOf = ({ summary: [first = ""], status }: JobBrief): string | undefined =>
  status === "running" ? ACTIVITIES.get(split(first).opcode) : undefined;

/** The name of the guest that it is about, if it is about one. */
export const guestOf = ({ summary }: JobBrief): string | undefined =>
  summary
    .map(split)
    .find(({ opcode, subject }) => subject && isAboutGuest(opcode))
    ?.subject.toLowerCase();

export const hasEnded = ({ end_ts }: JobBrief): boolean => end_ts !== null;

/** A job that has begun its work runs to its end. */
export const isCancellable = ({ status }: JobBrief): boolean => status === "queued" || status === "waiting";

/** The error's class, and its message. */
const failure = v.tuple([v.string(), v.tuple([v.string()])]);

export const errorIn = (opresult: unknown[]): string | undefined =>
  opresult.find((result) => v.is(failure, result))?.[1][0];

export function failureOf({ status, opresult }: Job): string | undefined {
  if (status !== "error") return undefined;
  return errorIn(opresult) ?? "The job failed.";
}

const submitted = v.object({ jobs: v.array(v.tuple([v.boolean(), v.union([v.number(), v.string()])])) });

/** The jobs that it queued, as an evacuation does. */
export const childrenOf = ({ opresult }: Job): number[] =>
  opresult.flatMap((result) =>
    v.is(submitted, result) ? result.jobs.flatMap(([isQueued, id]) => (isQueued ? Number(id) : [])) : [],
  );

export function durationOf({ start_ts, end_ts }: JobBrief): string | undefined {
  if (start_ts === null || end_ts === null) return undefined;
  const seconds = (end_ts - start_ts) / 1000;
  const whole = Math.round(seconds);
  return whole < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
