/** Puts readings to the control plane, one call at a time. Those that arrive during a call share the next. */
import {
  MAX_BATCH,
  type Reading,
  RosterPath,
  type Verdicts,
  verdicts,
} from "../../src/bridges/protocol/roster.ts";
import type { Uplink } from "../uplink.ts";

/** A verdict that takes longer may be about a node that somebody has changed since. */
const FRESH_MS = 10_000;

export class VerdictQueue {
  readonly #uplink: Pick<Uplink, "exchange">;
  readonly #stopping: AbortSignal;
  #open: { readings: Reading[]; answer: Promise<Verdicts> } | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(uplink: Pick<Uplink, "exchange">, stopping: AbortSignal) {
    this.#uplink = uplink;
    this.#stopping = stopping;
  }

  /** The verdicts of the whole call. A reading that cannot be delivered is not kept: the next poll is newer. */
  ask(reading: Reading): Promise<Verdicts> {
    if (!this.#open || this.#open.readings.length === MAX_BATCH) {
      const readings: Reading[] = [];
      const answer = this.#last.then(() => this.#send(readings));
      this.#open = { readings, answer };
      this.#last = answer.catch(() => {});
    }
    this.#open.readings.push(reading);
    return this.#open.answer;
  }

  async #send(readings: Reading[]): Promise<Verdicts> {
    if (this.#open?.readings === readings) this.#open = undefined;
    const sentAt = Date.now();
    const answer = await this.#uplink.exchange(RosterPath.readings, { readings }, verdicts, this.#stopping);
    if (Date.now() - sentAt > FRESH_MS) throw new Error("The verdict came too late");
    return answer;
  }
}
