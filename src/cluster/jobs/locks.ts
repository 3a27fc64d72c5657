/** Who holds and who waits for each lock. It is rebuilt from the running jobs' rows. */
import type { HeldLock } from "./stored-work.ts";

interface Claimant {
  job: number;
  priority: number;
  limit: number;
}

interface Lock {
  holders: Claimant[];
  /** By priority, and then by age. */
  waiters: Claimant[];
}

export interface LockState {
  name: string;
  holders: { job: number; shared: boolean }[];
  waiters: { job: number; shared: boolean }[];
}

const fits = (claimant: Claimant, others: Claimant[]) =>
  [claimant, ...others].every(({ limit }) => others.length < limit);

export class Locks {
  readonly #locks = new Map<string, Lock>();
  readonly #namesOf = new Map<number, Set<string>>();
  readonly #wake: (job: number) => void;

  constructor(wake: (job: number) => void) {
    this.#wake = wake;
  }

  /** If it cannot be had, the job joins the queue and is woken when it can. */
  take(job: number, priority: number, [name, limit]: HeldLock): boolean {
    const claimant = { job, priority, limit: limit ?? Number.POSITIVE_INFINITY };
    const lock = this.#join(job, name);
    const isOther = (each: Claimant) => each.job !== job;
    const holding = lock.holders.find((each) => !isOther(each));
    if (holding && holding.limit <= claimant.limit) return true;
    lock.holders = lock.holders.filter(isOther);
    lock.waiters = lock.waiters.filter(isOther);
    const ahead = lock.waiters.filter((each) => (each.priority - priority || each.job - job) < 0);
    const isFree = fits(claimant, [...lock.holders, ...ahead]);
    if (isFree) lock.holders.push(claimant);
    else lock.waiters.splice(ahead.length, 0, claimant);
    return isFree;
  }

  /** Gives back what a job had before a restart, whatever the limits have become. */
  restore(job: number, held: HeldLock[]): void {
    for (const [name, limit] of held)
      this.#join(job, name).holders.push({ job, priority: 0, limit: limit ?? Number.POSITIVE_INFINITY });
  }

  /** Gives up the job's locks and its places in queues. */
  release(job: number, except: string[] = []): void {
    const names = this.#namesOf.get(job) ?? new Set();
    for (const name of names) {
      const lock = this.#locks.get(name);
      if (!lock || except.includes(name)) continue;
      names.delete(name);
      lock.holders = lock.holders.filter((each) => each.job !== job);
      lock.waiters = lock.waiters.filter((each) => each.job !== job);
      if (lock.holders.length + lock.waiters.length === 0) this.#locks.delete(name);
      this.#wakeNext(lock);
    }
    if (names.size === 0) this.#namesOf.delete(job);
  }

  list(): LockState[] {
    const shown = (claimants: Claimant[]) =>
      claimants.map(({ job, limit }) => ({ job, shared: limit !== 1 }));
    return [...this.#locks].map(([name, { holders, waiters }]) => ({
      name,
      holders: shown(holders),
      waiters: shown(waiters),
    }));
  }

  /** Forgets every claim, and wakes nobody. */
  clear(): void {
    this.#locks.clear();
    this.#namesOf.clear();
  }

  #join(job: number, name: string): Lock {
    const lock = this.#locks.get(name) ?? { holders: [], waiters: [] };
    this.#locks.set(name, lock);
    this.#namesOf.set(job, (this.#namesOf.get(job) ?? new Set<string>()).add(name));
    return lock;
  }

  #wakeNext({ holders, waiters }: Lock): void {
    const admitted = [...holders];
    for (const waiter of waiters) {
      if (!fits(waiter, admitted)) return;
      admitted.push(waiter);
      this.#wake(waiter.job);
    }
  }
}
