/** Posts reports to the control plane until they are delivered. A report is a nudge, so equal ones merge. */
import { MAX_REPORTS, type Report } from "../src/bridges/protocol/uplink.ts";
import { delayAfter, pause, RECONNECT } from "./back-off.ts";
import { CommandFailure } from "./handler.ts";
import type { Log } from "./log.ts";
import type { Uplink } from "./uplink.ts";

export const MAX_PENDING_REPORTS = 10_000;

export class Reporter {
  readonly #uplink: Pick<Uplink, "report">;
  readonly #log: Log;
  readonly #pending = new Map<string, Report>();
  readonly #stopping = new AbortController();
  #waiting = new AbortController();
  #delivery: Promise<void> | undefined;

  constructor(uplink: Pick<Uplink, "report">, log: Log) {
    this.#uplink = uplink;
    this.#log = log;
  }

  post(report: Report): void {
    if (this.#stopping.signal.aborted) return;
    this.#queue(report);
    // The control plane is evidently back, so there is no reason to sit out a back-off.
    if (report.type === "connected") this.#waiting.abort();
    this.#delivery ??= this.#deliver();
  }

  /** What is undelivered is dropped: the next start's `connected` stands for it. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#waiting.abort();
    await this.#delivery;
  }

  #queue(report: Report): void {
    this.#pending.set(JSON.stringify(report), report);
    if (this.#pending.size <= MAX_PENDING_REPORTS) return;
    // `connected` wakes all the work that waits for this bridge, so it can replace any backlog.
    this.#pending.clear();
    this.#queue({ type: "connected" });
  }

  async #deliver(): Promise<void> {
    const { signal } = this.#stopping;
    let failures = 0;
    while (this.#pending.size > 0 && !signal.aborted) {
      const batch = [...this.#pending.values()].slice(0, MAX_REPORTS);
      // Taken out first: the same report made during the call is news, and must be sent again.
      for (const report of batch) this.#pending.delete(JSON.stringify(report));
      this.#waiting = new AbortController();
      try {
        await this.#uplink.report(batch, signal);
        failures = 0;
      } catch (error) {
        for (const report of batch) this.#queue(report);
        if (failures === 0 && error instanceof CommandFailure) {
          this.#log.warn("Cannot deliver reports; retrying", { cause: error.message });
        }
        await pause(delayAfter(failures++, RECONNECT), this.#waiting.signal);
      }
    }
    this.#delivery = undefined;
  }
}
