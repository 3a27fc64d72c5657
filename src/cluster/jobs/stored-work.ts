/** A stored format: later releases must still show these jobs, and finish those that this one started. */
import type { JsonObject } from "../../json.ts";
import type { Work } from "../../work/plan.ts";

export const FINAL_STATUSES = ["success", "error", "canceled"] as const;
export type FinalStatus = (typeof FINAL_STATUSES)[number];
export type JobStatus = "queued" | "waiting" | "running" | FinalStatus;

export type Reason = [source: string, text: string, nanoseconds: number];

/** An opcode with its parameters, defaults included. */
export interface OpInput extends JsonObject {
  OP_ID: string;
  dry_run: boolean;
  priority: number;
  depends: [job: number, statuses: FinalStatus[]][] | null;
  reason: unknown[];
}

export type LogLine = [serial: number, at: number, message: string];

export interface Op {
  /** As answers show it, with no secret. */
  input: OpInput;
  summary: string;
  status: JobStatus;
  result: unknown;
  log: LogLine[];
  startedAt: number | null;
  endedAt: number | null;
}

/** Its arguments say what to work on, and hold no secret. */
export interface PlannedStep {
  name: string;
  args: unknown;
}

/** At most `limit` jobs hold a lock at once. Null is any number. */
export type HeldLock = [name: string, limit: number | null];

/** Its kind is the opcode's id. */
export interface JobWork extends Work<string, PlannedStep> {
  /** What a failure now would run, after the failed step's own undoing. */
  undo: PlannedStep[];
  locks: HeldLock[];
  stepStartedAt: number;
  /** The opcode's result, if the steps succeed. */
  result: unknown;
}
