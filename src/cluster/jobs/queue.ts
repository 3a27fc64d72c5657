/** The jobs that have not ended. All that is here can be rebuilt from their rows. */

import { type Context, logFault, type Origin } from "../../context.ts";
import { change, type Plan } from "../../db/change.ts";
import { HELD_MS, latestEpoch, refuseIfObserving } from "../../epoch/interface.ts";
import { unavailable } from "../../errors.ts";
import { observe } from "../../metrics/recording.ts";
import { type Turn, WorkDriver } from "../../work/driver.ts";
import { clusterQuery } from "../config/store.ts";
import { type RuleSettings, writeRule } from "../filters/saving.ts";
import { orderedRules } from "../filters/store.ts";
import { standingOf } from "./admission.ts";
import { beginOp } from "./beginning.ts";
import type { JobHost } from "./host.ts";
import { type LockState, Locks } from "./locks.ts";
import { jobEntry, newJob } from "./new-job.ts";
import { isHeld, mayBeCatalogueOnly } from "./observing.ts";
import { currentOp, moveJob, opEnded } from "./progress.ts";
import { takeStep } from "./stepping.ts";
import { type Job, jobNumbered, jobs, lastJobNumber, startedJobs, unfinishedJobs } from "./store.ts";
import type { OpInput } from "./stored-work.ts";

const MOST_UNFINISHED = 5000;

/** What the Cluster object gives the queue. */
export interface QueueHost {
  context(origin?: Origin): Context;
  exclusively<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Resolves once an alarm is set that would wake the queue after a crash. */
  armAlarm(): Promise<void>;
}

interface Live {
  driver: WorkDriver;
  answers: Map<string, unknown>;
  /** Called at the job's next change. */
  watchers: Set<() => void>;
  /** The one watcher by which it waits for other jobs, however often it looks at them. */
  wake(): void;
  revision: number;
  priority: number;
  isRunning: boolean;
  timer?: ReturnType<typeof setTimeout>;
}

export class Queue {
  readonly #host: QueueHost;
  readonly #live = new Map<number, Live>();
  readonly #locks = new Locks((number) => this.#wake(number));
  readonly #slots = new Locks((number) => this.#wake(number));
  #isRecountDue = true;
  #loaded: Promise<void> | undefined;

  constructor(host: QueueHost) {
    this.#host = host;
  }

  async submit(origin: Origin, ops: OpInput[]): Promise<number> {
    await this.#load();
    this.#requireRoom();
    const context = this.#host.context(origin);
    if (!ops.every(mayBeCatalogueOnly)) await refuseIfObserving(context.db);
    return this.#host.exclusively(async () => {
      // Others may have taken it while this one waited for its turn.
      this.#requireRoom();
      await this.#host.armAlarm();
      const number = await change(context, async () => {
        const job = await newJob(context, (await context.db.get(lastJobNumber())) + 1, ops);
        return { writes: [jobs.insert(job)], entries: [jobEntry(job)], result: job.number };
      });
      this.#adopt(number);
      return number;
    });
  }

  #requireRoom(): void {
    if (this.#live.size >= MOST_UNFINISHED) throw unavailable("Job queue is full");
  }

  /** Upstream's answer: whether it was cancelled, and a message. */
  async cancel(origin: Origin, number: number): Promise<[boolean, string]> {
    await this.#load();
    const context = this.#host.context(origin);
    return this.#host.exclusively(async () => {
      let outcome: [boolean, string] = [false, `Job ${number} not found in queue`];
      const job = await change<Job | undefined>(context, async () => {
        const found = await context.db.get(jobNumbered(number));
        if (found?.status === "queued") {
          outcome = [true, `Dequeued job ${number}`];
          return moveJob(found, opEnded(found, "canceled", null));
        }
        if (found?.status === "waiting") {
          outcome = [true, `Job ${number} canceled`];
          return moveJob(found, opEnded(found, "canceled", "Job canceled by request"));
        }
        if (found?.status === "running") outcome = [false, `Job ${number} is no longer waiting in the queue`];
        return { writes: [], entries: [], result: undefined };
      });
      if (job) this.#noteChange(context, job);
      return outcome;
    });
  }

  /** Null settings remove the rule. */
  async writeRule(origin: Origin, uuid: string, settings: RuleSettings | null): Promise<void> {
    await this.#load();
    await this.#host.exclusively(async () => {
      try {
        await writeRule(this.#host.context(origin), uuid, settings);
      } finally {
        // Even a write that failed may have been committed.
        this.#isRecountDue = true;
        await this.#recount();
      }
    });
  }

  /** Resolves when the job's row is past this revision, or after the time. */
  async changeAfter(number: number, revision: number, waitMs: number): Promise<void> {
    await this.#load();
    const live = this.#live.get(number);
    if (!live || live.revision > revision) return;
    await new Promise<void>((resolve) => {
      const done = () => {
        clearTimeout(timer);
        live.watchers.delete(done);
        resolve();
      };
      const timer = setTimeout(done, waitMs);
      live.watchers.add(done);
    });
  }

  async locks(): Promise<LockState[]> {
    await this.#load();
    return this.#locks.list();
  }

  /** Has the running jobs, or all of them, look again. */
  async wake(which: "running" | "all"): Promise<void> {
    await this.#load();
    if (which === "all") this.#wakeAll();
    else for (const [number, { isRunning }] of this.#live) if (isRunning) this.#wake(number);
  }

  /** Picks up any job that a commit with an unclear outcome has left unknown here. True while there is work. */
  review(): Promise<boolean> {
    return this.#host.exclusively(async () => {
      const unfinished = await this.#host.context().db.get(unfinishedJobs());
      const unknown = unfinished.filter(({ number }) => !this.#live.has(number));
      for (const { number, work } of unknown) if (work) this.#locks.restore(number, work.locks);
      await this.#recount();
      for (const { number } of unknown) this.#adopt(number);
      return unfinished.length > 0;
    });
  }

  /** Counts the started jobs against the rate limits as they now are, and has the others judged again. */
  async #recount(): Promise<void> {
    if (!this.#isRecountDue) return;
    const [rules, started] = await this.#host.context().db.read(orderedRules(), startedJobs());
    this.#slots.clear();
    for (const job of started) this.#slots.restore(job.number, standingOf(rules, job).slots);
    this.#isRecountDue = false;
    this.#wakeAll();
  }

  #wakeAll(): void {
    const byPriority = [...this.#live].sort(([, one], [, other]) => one.priority - other.priority);
    for (const [number] of byPriority) this.#wake(number);
  }

  #load(): Promise<void> {
    this.#loaded ??= this.review().then(
      async (busy) => (busy ? this.#host.armAlarm() : undefined),
      (error) => {
        this.#loaded = undefined;
        throw error;
      },
    );
    return this.#loaded;
  }

  #adopt(number: number): void {
    if (this.#live.has(number)) return;
    const live: Live = {
      answers: new Map(),
      watchers: new Set(),
      wake: () => this.#wake(number),
      revision: 0,
      priority: 0,
      isRunning: false,
      driver: new WorkDriver({
        takeTurn: () => this.#takeTurn(number, live),
        setAlarm: async (inMs) => {
          clearTimeout(live.timer ?? null);
          live.timer = setTimeout(() => this.#wake(number), inMs);
        },
        onFault: (error) => logFault(`job-${number}`, error),
      }),
    };
    this.#live.set(number, live);
    this.#wake(number);
  }

  #wake(number: number): void {
    const live = this.#live.get(number);
    if (live) this.#host.context().defer(live.driver.wake());
  }

  async #takeTurn(number: number, live: Live): Promise<Turn> {
    if (!this.#live.has(number)) return "idle";
    const [job, cluster, epoch] = await this.#host
      .context()
      .db.read(jobNumbered(number), clusterQuery(), latestEpoch());
    const op = job && currentOp(job);
    if (!job || !op) {
      this.#retire(number);
      return "idle";
    }
    const context = this.#host.context(job.origin);
    const host = this.#hostFor(number, live);
    live.isRunning = job.work !== null;
    live.priority = op.input.priority;
    if (isHeld(job, epoch)) return HELD_MS;
    return job.work && cluster
      ? takeStep(context, host, { job, op, work: job.work, cluster })
      : beginOp(context, host, job);
  }

  #hostFor(number: number, { answers, wake }: Live): JobHost {
    return {
      number,
      locks: this.#locks,
      slots: this.#slots,
      answers,
      commit: (context, plan) => this.#host.exclusively(() => this.#commit(context, plan)),
      adopt: (numbers) => {
        for (const each of numbers) this.#adopt(each);
      },
      wakeOthers: () => this.wake("all"),
      wakeAfter: (other) => {
        this.#adopt(other);
        this.#live.get(other)?.watchers.add(wake);
      },
    };
  }

  async #commit(context: Context, plan: () => Promise<Plan<Job>>): Promise<Job> {
    let isChanged = false;
    const job = await change(context, async () => {
      const planned = await plan();
      isChanged = planned.writes.length > 0;
      return planned;
    });
    if (isChanged) this.#noteChange(context, job);
    return job;
  }

  #noteChange(context: Context, job: Job): void {
    if (job.ended_at !== null) {
      const labels = { opcode: job.ops[0]?.input.OP_ID ?? "", outcome: job.status };
      observe(context, "rackwire_cluster_job_duration_seconds", labels, job.created_at ?? job.ended_at);
    }
    const live = this.#live.get(job.number);
    if (!live) return;
    live.revision = job.revision;
    const op = currentOp(job);
    if (!op) this.#retire(job.number);
    else if (op.status === "queued") {
      this.#locks.release(job.number);
      live.answers.clear();
    }
    this.#tell(live);
  }

  #retire(number: number): void {
    const live = this.#live.get(number);
    this.#live.delete(number);
    this.#locks.release(number);
    this.#slots.release(number);
    clearTimeout(live?.timer ?? null);
    if (live) this.#tell(live);
  }

  #tell({ watchers }: Live): void {
    const waiting = [...watchers];
    watchers.clear();
    for (const watcher of waiting) watcher();
  }
}
