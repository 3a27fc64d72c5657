/**
 * Decides whether this connection may write: it must hold the lock, and the control plane must have accepted
 * this database with the mark that it now holds, for the record that is now loaded.
 */
import { type Claim, OvnPath, verdict } from "../../src/bridges/protocol/ovn.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import type { Feed } from "./feed.ts";
import { settingKey } from "./operations.ts";
import type { Connection, Operation } from "./ovsdb/connection.ts";
import { OvsdbError } from "./ovsdb/connection.ts";
import type { Row } from "./ovsdb/replica.ts";

export const NORTHBOUND = "OVN_Northbound";
const LOCK = "rackwire";
const MARK_KEY = "rackwire:mark";
const ASK_AGAIN_MS = 2_000;

export interface GuardOptions {
  connection: Connection;
  feed: Feed;
  uplink: Pick<Uplink, "exchange">;
  log: Log;
  signal: AbortSignal;
  /** The `NB_Global` row. */
  global(): Row | undefined;
  plan(): Claim["plan"];
  strayGroups(): Claim["groups"];
  onProgress(): void;
}

export class Guard {
  refusal: string | undefined;
  readonly #options: GuardOptions;
  #lock: "unasked" | "queued" | "held" = "unasked";
  #accepted: { database: string; load: number; marks: (string | null)[] } | undefined;
  #isCaughtUp: (() => boolean) | undefined;
  #nextClaimAt = 0;

  constructor(options: GuardOptions) {
    this.#options = options;
  }

  get isStandby(): boolean {
    return this.#lock === "queued";
  }

  get isMarked(): boolean {
    return this.#mark() !== null;
  }

  /** A new value for each claim that was accepted. */
  get term(): unknown {
    return this.#accepted;
  }

  get mayWrite(): boolean {
    const { feed, global, connection } = this.#options;
    const accepted = this.#accepted;
    if (!accepted || this.#lock !== "held" || !connection.isOpen) return false;
    return (
      accepted.load === feed.loads &&
      accepted.database === global()?.uuid &&
      accepted.marks.includes(this.#mark())
    );
  }

  /** Takes the next steps towards being allowed to write. */
  async advance(): Promise<void> {
    const { connection, feed, global } = this.#options;
    if (this.mayWrite || !feed.position) return;
    if (this.#lock === "unasked" && this.refusal === undefined) await this.#queueForLock();
    if (this.isStandby || Date.now() < this.#nextClaimAt) return;
    // Normally ovn-northd's or ovn-nbctl's first act. The table takes only one row, so a race is harmless.
    if (!global()) await connection.transact(NORTHBOUND, [{ op: "insert", table: "NB_Global", row: {} }]);
    // A bridge that takes over may know less than the last one wrote, and would undo it.
    this.#isCaughtUp ??= feed.refresh();
    if (this.#isCaughtUp()) await this.#claim();
  }

  /** With `mark`, the transaction also stores it. */
  async commit(operations: Operation[], mark?: string): Promise<(string | undefined)[]> {
    const [accepted, global] = [this.#accepted, this.#options.global()];
    if (!accepted || !global || !this.mayWrite)
      throw new OvsdbError("This bridge is not the one that writes to OVN now.");
    const last: Operation[] = [{ op: "assert", lock: LOCK }];
    if (mark !== undefined && mark !== this.#mark()) {
      last.push(settingKey(global, "external_ids", MARK_KEY, mark));
      accepted.marks.push(mark);
    }
    const uuids = await this.#options.connection.transact(NORTHBOUND, [...operations, ...last]);
    if (mark !== undefined) accepted.marks = [mark];
    return uuids;
  }

  #mark(): string | null {
    return this.#options.global()?.texts("external_ids")[MARK_KEY] ?? null;
  }

  #queueForLock(): Promise<void> {
    return this.#options.connection.lock(LOCK, (held) => {
      this.#lock = held ? "held" : "queued";
      this.#accepted = undefined;
      this.#isCaughtUp = undefined;
      this.#options.onProgress();
    });
  }

  async #claim(): Promise<void> {
    const { connection, feed, uplink, log, signal, global, plan, strayGroups, onProgress } = this.#options;
    const database = global()?.uuid;
    if (!database) return;
    const [load, mark] = [feed.loads, this.#mark()];
    this.#accepted = undefined;
    this.#isCaughtUp = undefined;
    this.#nextClaimAt = Date.now() + ASK_AGAIN_MS;
    const { refusal } = await uplink.exchange(
      OvnPath.claim,
      { database, mark, plan: plan(), ...(mark === null && { groups: strayGroups() }) },
      verdict,
      signal,
    );
    if (refusal !== null && this.refusal === undefined)
      log.error("Writing nothing to OVN", { cause: refusal });
    this.refusal = refusal ?? undefined;
    if (refusal === null) {
      this.#nextClaimAt = 0;
      this.#accepted = { database, load, marks: [mark] };
      onProgress();
    } else if (this.#lock !== "unasked") {
      // The bridge of the control plane that this database belongs to may be waiting for it.
      await connection.unlock(LOCK);
      this.#lock = "unasked";
    }
  }
}
