/** The first turn of an opcode: wait for what it depends on, make its plan, and commit that. */

import { type Context, logFault } from "../../context.ts";
import type { Plan as Change } from "../../db/change.ts";
import { isObserving, ONLY_OBSERVING } from "../../epoch/interface.ts";
import { ApiError, isInterruption } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import type { Turn } from "../../work/driver.ts";
import { planWork } from "../../work/plan.ts";
import { opcodeFor } from "../catalogue.ts";
import { readCluster } from "../config/founding.ts";
import { clusterQuery } from "../config/store.ts";
import { asOpError, type OpError, refused } from "../conventions/errors.ts";
import { orderedRules } from "../filters/store.ts";
import { standingOf } from "./admission.ts";
import { judgeDependencies } from "./dependencies.ts";
import { requireExpectedUuids } from "./expected-uuids.ts";
import type { JobHost } from "./host.ts";
import { inputWithSecrets, jobEntry, newJob, summarise } from "./new-job.ts";
import { mayBeCatalogueOnly } from "./observing.ts";
import type { Plan, PlanContext } from "./opcode.ts";
import { currentOp, moveJob, opBegun, opEnded, withLog, withOp } from "./progress.ts";
import { asker, putQuestions, Unanswered } from "./questions.ts";
import { type Job, jobNumbered, jobs, lastJobNumber } from "./store.ts";
import type { HeldLock, Op, OpInput } from "./stored-work.ts";

/** Taken last, and only by opcodes with steps, so that a full queue never stops a node from being set offline. */
const RUNNING = "running";

class Locked extends Error {}

const unchanged = (job: Job): Change<Job> => ({ writes: [], entries: [], result: job });

/** A fault in a plan would recur at every try, so only the platform's own is left for another. */
export function failureOf(context: Context, error: unknown): OpError {
  const known = asOpError(error);
  if (known) return known;
  if (isInterruption(error) || (error instanceof ApiError && "Retry-After" in error.headers)) throw error;
  if (error instanceof ApiError) return refused("environment_error", error.message);
  logFault(context.requestId, error);
  return refused(
    "internal_error",
    `An unexpected error occurred. The log has it under ${context.requestId}.`,
  );
}

class Beginning {
  readonly questions = new Map();
  readonly children: number[] = [];
  isWaiting = false;
  wakesJobs = false;
  readonly #context: Context;
  readonly #host: JobHost;

  constructor(context: Context, host: JobHost) {
    this.#context = context;
    this.#host = host;
  }

  async plan(stale: Job): Promise<Change<Job>> {
    const context = this.#context;
    const [job = stale, found, last, rules] = await context.db.read(
      jobNumbered(stale.number),
      clusterQuery(),
      lastJobNumber(),
      orderedRules(),
    );
    const op = currentOp(job);
    if (!op || job.work) return unchanged(job);
    const standing = job.status === "queued" ? standingOf(rules, job) : undefined;
    if (standing?.action === "REJECT") return moveJob(job, opEnded(job, "canceled", null));
    if (standing?.action === "PAUSE") return this.#holdBack(job);
    const verdict = await judgeDependencies(context, job, op.input);
    if (verdict && "status" in verdict) return moveJob(job, opEnded(job, verdict.status, verdict.result));
    if (verdict) {
      this.#host.wakeAfter(verdict.waitsFor);
      return standing ? this.#holdBack(job) : this.#wait(job);
    }
    const { slots } = this.#host;
    const full = standing?.slots.find((slot) => !slots.take(job.number, op.input.priority, slot));
    if (full) {
      slots.release(job.number, [full[0]]);
      return this.#holdBack(job);
    }
    return this.#runPlan(job, op, found ?? (await readCluster(context)), last);
  }

  async #runPlan(job: Job, op: Op, cluster: PlanContext["cluster"], last: number): Promise<Change<Job>> {
    const { locks, answers } = this.#host;
    const held: HeldLock[] = [];
    const lines: string[] = [];
    const submitted: OpInput[][] = [];
    const spelt: JsonObject = {};
    const take = (lock: HeldLock) => held.push(lock) && locks.take(job.number, op.input.priority, lock);
    const context: PlanContext = {
      ...this.#context,
      cluster,
      log: (message) => lines.push(message),
      lock(name, mode) {
        if (!take([name, mode ? null : 1])) throw new Locked(name);
      },
      ask: asker(answers, this.questions),
      spellOut: (instance_name) => Object.assign(spelt, { instance_name }),
      submit: (ops) => last + submitted.push(ops),
    };
    const begun = () => withLog(opBegun(job, "running"), lines);
    let plan: Plan;
    try {
      await requireExpectedUuids(context, op.input);
      plan = await opcodeFor(op.input.OP_ID).plan(context, await inputWithSecrets(context, job, op));
    } catch (error) {
      if (error instanceof Unanswered) return unchanged(job);
      if (!(error instanceof Locked))
        return moveJob(job, opEnded(begun(), "error", failureOf(context, error).encoded));
      // A job that waits holds nothing, so none can wait for it in turn.
      locks.release(job.number, [error.message]);
      return this.#wait(job);
    }

    const input = { ...op.input, ...spelt, ...plan.settled };
    const running = withOp(begun(), { input, summary: summarise(input) });
    if (op.input.dry_run) return moveJob(job, opEnded(running, "success", plan.dryRunResult));
    const { steps = [], undo = [], result = null } = plan;
    if (steps.length > 0 && (await isObserving(context.db))) {
      if (!mayBeCatalogueOnly(op.input)) return this.#holdBack(job);
      return moveJob(job, opEnded(running, "error", refused("wrong_state", ONLY_OBSERVING).encoded));
    }
    if (steps.length > 0 && !take([RUNNING, cluster.params.max_running_jobs]))
      return job.status === "queued" ? this.#stay(job) : this.#wait(job);
    this.wakesJobs = plan.wakesJobs ?? false;
    const names = held.map(([name]) => name);
    locks.release(job.number, names);
    const children = await Promise.all(submitted.map((ops, index) => newJob(context, last + index + 1, ops)));
    this.children.splice(0, this.children.length, ...children.map((child) => child.number));
    const queued = { writes: jobs.insertAll(children), entries: children.map((each) => jobEntry(each)) };
    if (steps.length === 0) return moveJob(job, opEnded(running, "success", result), plan, queued);
    const work = planWork(op.input.OP_ID, job.origin, steps);
    const started = { ...running, work: { ...work, undo, locks: held, stepStartedAt: Date.now(), result } };
    return moveJob(job, started, plan, queued);
  }

  #stay(job: Job): Change<Job> {
    this.isWaiting = true;
    // What a host said before the wait may not hold after it.
    this.#host.answers.clear();
    return unchanged(job);
  }

  /** Keeps it in the queue, without the locks that an earlier try may have taken. */
  #holdBack(job: Job): Change<Job> {
    this.#host.locks.release(job.number);
    return this.#stay(job);
  }

  #wait(job: Job): Change<Job> {
    const staying = this.#stay(job);
    return job.status === "waiting" ? staying : moveJob(job, opBegun(job, "waiting"));
  }
}

export async function beginOp(context: Context, host: JobHost, job: Job): Promise<Turn> {
  const beginning = new Beginning(context, host);
  try {
    await host.commit(context, () => beginning.plan(job));
  } catch (error) {
    // The record refused the plan, and would again.
    const { encoded } = failureOf(context, error);
    await host.commit(context, async () => {
      const latest = (await context.db.get(jobNumbered(job.number))) ?? job;
      return currentOp(latest) ? moveJob(latest, opEnded(latest, "error", encoded)) : unchanged(latest);
    });
    return "next";
  } finally {
    host.adopt(beginning.children);
  }
  if (beginning.wakesJobs) await host.wakeOthers();
  await putQuestions(context, beginning.questions, host.answers);
  return beginning.isWaiting ? "idle" : "next";
}
