/** The lock and the clock of the cluster. Its jobs, and their progress, are in D1. */
import { DurableObject } from "cloudflare:workers";
import type { LockState } from "../src/cluster/jobs/locks.ts";
import { Queue } from "../src/cluster/jobs/queue.ts";
import { createContext, type Origin } from "../src/context.ts";
import type { Env } from "../src/env.ts";
import { type Settled, settle } from "../src/errors.ts";
import { Backlog } from "../src/overload/backlog.ts";
import { BACKSTOP_MS } from "../src/work/driver.ts";
import { Mutex } from "./mutex.ts";

export class ClusterObject extends DurableObject<Env> {
  readonly #mutex = new Mutex();
  readonly #backlog = new Backlog("the cluster");
  readonly #queue = new Queue({
    context: (origin) => createContext(this.env, this.ctx, origin),
    exclusively: (work) => this.#mutex.run(work),
    armAlarm: () => this.#armAlarm(),
  });
  #isArmed = false;

  /** Takes the opcodes as JSON. */
  submit(origin: Origin, ops: string): Promise<Settled<number>> {
    return settle(this.#backlog.run(ops, () => this.#queue.submit(origin, JSON.parse(ops))));
  }

  cancel(origin: Origin, job: number): Promise<Settled<[boolean, string]>> {
    return settle(this.#backlog.run("", () => this.#queue.cancel(origin, job)));
  }

  /** Takes the settings as JSON. */
  writeRule(origin: Origin, uuid: string, settings: string): Promise<Settled<void>> {
    return settle(
      this.#backlog.run(settings, () => this.#queue.writeRule(origin, uuid, JSON.parse(settings))),
    );
  }

  changeAfter(job: number, revision: number, waitMs: number): Promise<void> {
    return this.#queue.changeAfter(job, revision, waitMs);
  }

  locks(): Promise<LockState[]> {
    return this.#queue.locks();
  }

  wake(which: "running" | "all"): Promise<void> {
    return this.#queue.wake(which);
  }

  /** The sweep calls it too, in case the alarm was lost. */
  review(): Promise<void> {
    return this.alarm();
  }

  override async alarm(): Promise<void> {
    this.#isArmed = false;
    // If D1 cannot say, assume that there is work: the platform retries a failed alarm only six times.
    if (await this.#queue.review().catch(() => true)) await this.#armAlarm();
  }

  async #armAlarm(): Promise<void> {
    if (this.#isArmed) return;
    await this.ctx.storage.setAlarm(Date.now() + BACKSTOP_MS);
    // A commit to the local database does not wait for this by itself, as one to D1 does.
    await this.ctx.storage.sync();
    this.#isArmed = true;
  }
}
