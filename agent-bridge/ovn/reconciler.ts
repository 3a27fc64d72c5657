/** Writes what differs, a bounded transaction at a time, and sets aside the rows that the database refuses. */
import { delayAfter } from "../back-off.ts";
import type { Log } from "../log.ts";
import { type Change, describe, isBookkeeping } from "./change.ts";
import type { Memory } from "./found.ts";
import { Matching, type Subject } from "./matching.ts";
import { recomputeFor } from "./northd-recompute.ts";
import { operationsFor } from "./operations.ts";
import { type Operation, OvsdbError } from "./ovsdb/connection.ts";
import { type Replica, Row } from "./ovsdb/replica.ts";
import { Planner } from "./planner.ts";

const MAX_ROWS_IN_TRANSACTION = 1_000;
const RETRY = { firstMs: 1_000, maxMs: 30_000 };
/** A row that still differs after so many writes would otherwise be written without end. */
const MAX_FUTILE_WRITES = 5;
/** Errors that a row causes. Any other is the server's or the connection's, and holds for all rows. */
const ROW_FAULT =
  /^(constraint violation|referential integrity violation|(syntax|domain|range|ovsdb) error)$/;

export interface ReconcilerOptions {
  replica: Replica;
  memory: Memory;
  log: Log;
  /** Resolves with the UUID that each operation inserted, once the replica shows the change. */
  commit(operations: Operation[]): Promise<(string | undefined)[]>;
  onRepair(change: Change): void;
}

interface Trouble {
  attempts: number;
  /** Set once the row is put aside. */
  cause?: string;
  retryAt?: number;
  /** Of what was wanted. Anything else deserves a fresh try. */
  revision: number;
}

const revisionOf = (subject: Subject) => (subject instanceof Row ? 0 : subject.revision);

export class Reconciler {
  readonly matching: Matching;
  readonly planner: Planner;
  readonly #options: ReconcilerOptions;
  readonly #troubles = new Map<Subject, Trouble>();
  /** Halves of a refused transaction, to be tried apart. */
  #suspects: Subject[][] = [];

  constructor(options: ReconcilerOptions) {
    this.#options = options;
    this.matching = new Matching(options.replica, options.memory);
    this.planner = new Planner(this.matching);
  }

  /** Why each row that is put aside is. */
  get refusals(): string[] {
    return [...this.#troubles.values()].flatMap(({ cause }) => cause ?? []);
  }

  review(): void {
    this.planner.review();
    for (const [subject, { revision }] of this.#troubles)
      if (!this.planner.has(subject) || revision !== revisionOf(subject)) this.#troubles.delete(subject);
  }

  plan(limit: number) {
    this.review();
    const changes = this.planner.preview();
    const those = (action: Change["action"]) => changes.filter((change) => change.action === action);
    const [deletes, updates, inserts] = [those("delete"), those("update"), those("insert")];
    const [real, slight] = [updates.filter((each) => !isBookkeeping(each)), updates.filter(isBookkeeping)];
    return {
      inserts: inserts.length,
      updates: updates.length,
      deletes: deletes.length,
      ...(slight.length > 0 && { bookkeeping: slight.length }),
      // What an operator must think about comes first, so that the rest never crowds it out of the list.
      differences: [...deletes, ...real, ...inserts, ...slight].slice(0, limit).map(describe),
    };
  }

  /** Tries one transaction. False if there is nothing that can be written now. */
  async step(): Promise<boolean> {
    this.review();
    const changes = this.#nextChanges();
    if (changes.length === 0) return false;
    const drift = changes.filter(({ subject }) => !this.matching.fromRecord.has(subject));
    const revisions = changes.map(({ subject }) => revisionOf(subject));
    try {
      const recompute = recomputeFor(this.#options.replica, changes, drift);
      const uuids = await this.#options.commit([...operationsFor(changes), ...recompute]);
      const inserts = changes.filter(({ action }) => action === "insert");
      for (const [index, { subject }] of inserts.entries())
        if (!(subject instanceof Row))
          this.matching.inserted(subject, this.#options.replica.row(uuids[index]));
    } catch (error) {
      if (!(error instanceof OvsdbError && ROW_FAULT.test(error.tag ?? ""))) throw error;
      this.#isolate(changes, error.message);
      return true;
    }
    for (const change of drift) this.#options.onRepair(change);
    for (const [index, change] of changes.entries()) {
      this.matching.doubt(change.subject);
      const attempts = (this.#troubles.get(change.subject)?.attempts ?? 0) + 1;
      if (attempts > MAX_FUTILE_WRITES) this.#putAside(change, "it does not stay as it is written");
      else this.#troubles.set(change.subject, { attempts, revision: revisions[index] ?? 0 });
    }
    return true;
  }

  #nextChanges(): Change[] {
    for (let suspects = this.#suspects.pop(); suspects; suspects = this.#suspects.pop()) {
      const changes = this.planner.changesFor(suspects);
      if (changes.length > 0) return changes;
    }
    const now = Date.now();
    let batch: Subject[] = [];
    for (const subject of this.planner.differing()) {
      if ((this.#troubles.get(subject)?.retryAt ?? 0) > now) continue;
      if (batch.push(subject) < MAX_ROWS_IN_TRANSACTION) continue;
      const changes = this.planner.changesFor(batch);
      if (changes.length > 0) return changes;
      batch = [];
    }
    return this.planner.changesFor(batch);
  }

  #isolate(changes: Change[], cause: string): void {
    const subjects = new Set(changes.map(({ subject }) => subject));
    for (const subject of subjects)
      for (const other of this.planner.inseparableFrom(subject)) subjects.delete(other);
    const half = Math.ceil(subjects.size / 2);
    if (subjects.size > 1) this.#suspects.push([...subjects].slice(half), [...subjects].slice(0, half));
    else for (const change of changes) this.#putAside(change, cause);
  }

  #putAside({ subject, action, table, key }: Change, why: string): void {
    const earlier = this.#troubles.get(subject);
    const attempts = (earlier?.attempts ?? 0) + 1;
    const cause = `Cannot ${action} ${table.name} ${key}: ${why}`.slice(0, 1_000);
    if (earlier?.cause === undefined) this.#options.log.warn(cause);
    const retryAt = Date.now() + delayAfter(attempts - 1, RETRY);
    this.#troubles.set(subject, { attempts, cause, retryAt, revision: revisionOf(subject) });
  }
}
