/** Waiting on a BMC, which gets its turns between the looks and may go away meanwhile. */
import { setTimeout as sleep } from "node:timers/promises";
import { delayAfter } from "../../back-off.ts";
import { CommandFailure, isUnreachable, type Run } from "../../handler.ts";
import type { RedfishMachine } from "./machine.ts";
import { Rejection } from "./rejection.ts";

const POLL = { firstMs: 50, maxMs: 5_000 };

/** A command's hold on its machine. Each `ask` is one turn at the BMC. */
export interface Job {
  run: Run;
  ask<Result>(operation: (machine: RedfishMachine) => Promise<Result>): Promise<Result>;
}

/** A BMC that is restarting is silent, or answers before its services and accounts are up. */
const isAway = (error: unknown): error is CommandFailure =>
  isUnreachable(error) ||
  (error instanceof Rejection && (error.status >= 500 || [401, 404].includes(error.status)));

/** Looks until `outstanding` names nothing more. */
export async function watch(
  job: Job,
  timeoutSeconds: number,
  outstanding: (machine: RedfishMachine) => Promise<string | undefined>,
): Promise<void> {
  const deadline = performance.now() + timeoutSeconds * 1000;
  for (let polls = 0; ; polls++) {
    const left = await job.ask(outstanding).catch((error) => {
      if (!isAway(error)) throw error;
      return error;
    });
    if (left === undefined) return;
    const leftMs = deadline - performance.now();
    if (leftMs <= 0) {
      if (typeof left !== "string") throw left;
      const message = `After ${timeoutSeconds} s, ${left}. Check the machine's console and the BMC's job queue.`;
      throw new CommandFailure("failed", message);
    }
    await sleep(Math.min(delayAfter(polls, POLL), leftMs), undefined, { signal: job.run.signal });
  }
}
