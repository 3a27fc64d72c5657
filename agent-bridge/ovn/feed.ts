/** Follows the record: holds its units, and takes in only what adds up to a whole state of it. */
import { OvnPath, type Unit, wantedPage } from "../../src/bridges/protocol/ovn.ts";
import { delayAfter } from "../back-off.ts";
import { CommandFailure } from "../handler.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import { Wakeup } from "./wakeup.ts";

const POLL_MS = 2_000;

export const causeOf = (error: unknown): string =>
  error instanceof CommandFailure ? error.message : `Unexpected error: ${String(error)}`;

export class Feed {
  readonly units = new Map<string, Unit>();
  /** Undefined until the first load is complete. */
  position: { mark: string; sequence: number } | undefined;
  /** How many times everything was loaded. The record behind a new load may be a different one. */
  loads = 0;
  problem: string | undefined;
  /** Called after each fetch that ends on a whole state, with the ids of the units that came, went or changed. */
  onUnits: (ids: string[]) => void = () => {};
  readonly #uplink: Pick<Uplink, "exchange">;
  readonly #log: Log;
  readonly #wakeup = new Wakeup();
  readonly #stopping = new AbortController();
  readonly #following: Promise<void>;
  #cursor: string | null = null;
  #held = { units: new Map<string, Unit>(), isEverything: false };
  #rounds = { begun: 0, completed: 0 };

  constructor(uplink: Pick<Uplink, "exchange">, log: Log) {
    this.#uplink = uplink;
    this.#log = log;
    this.#following = this.#follow();
  }

  /** Fetches now. What it returns tells whether all that the record held at this moment has arrived. */
  refresh(): () => boolean {
    const { begun } = this.#rounds;
    this.#wakeup.wake();
    return () => this.#rounds.completed > begun;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#wakeup.wake();
    await this.#following;
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stopping;
    let failures = 0;
    // The control plane answers only a bridge whose hello it has, so the first fetch waits for `refresh`.
    await this.#wakeup.sleep();
    while (!signal.aborted) {
      try {
        await this.#catchUp(signal);
        failures = 0;
        this.problem = undefined;
      } catch (error) {
        if (signal.aborted) return;
        this.problem = `Cannot read the wanted rows. ${causeOf(error)}`;
        if (failures++ === 0) this.#log.warn(this.problem);
      }
      await this.#wakeup.sleep(
        failures > 0 ? delayAfter(failures, { firstMs: 100, maxMs: POLL_MS }) : POLL_MS,
      );
    }
  }

  async #catchUp(signal: AbortSignal): Promise<void> {
    for (let more = true; more; ) {
      const round = ++this.#rounds.begun;
      const page = await this.#uplink.exchange(OvnPath.wanted, { cursor: this.#cursor }, wantedPage, signal);
      if (page.restart) this.#held = { units: new Map(), isEverything: true };
      for (const unit of page.units) this.#held.units.set(unit.id, unit);
      this.#cursor = page.cursor;
      more = page.more;
      if (page.mark === null) continue;
      this.position = { mark: page.mark, sequence: page.sequence };
      this.#rounds.completed = round;
      this.#takeIn();
    }
  }

  #takeIn(): void {
    const { units, isEverything } = this.#held;
    this.#held = { units: new Map(), isEverything: false };
    const gone = isEverything ? [...this.units.keys()].filter((id) => !units.has(id)) : [];
    for (const id of gone) this.units.delete(id);
    for (const [id, unit] of units) {
      if (unit.rows.length > 0 || unit.shares?.length || unit.port) this.units.set(id, unit);
      else this.units.delete(id);
    }
    if (isEverything) this.loads++;
    this.onUnits([...units.keys(), ...gone]);
  }
}
