import type { Context } from "../../context.ts";
import type { Plan } from "../../db/change.ts";
import type { Locks } from "./locks.ts";
import type { Job } from "./store.ts";

/** What the Cluster object lends to the turns of one job. */
export interface JobHost {
  number: number;
  locks: Locks;
  /** Places under rate limits, which unlike locks are held for the whole job. */
  slots: Locks;
  /** Hosts' answers to the plan that is being made. */
  answers: Map<string, unknown>;
  /** Plans and commits, while no other job does. The result is the job as it then stands. */
  commit(context: Context, plan: () => Promise<Plan<Job>>): Promise<Job>;
  /** Runs jobs that a plan has queued. */
  adopt(numbers: number[]): void;
  wakeAfter(other: number): void;
  wakeOthers(): Promise<void>;
}
