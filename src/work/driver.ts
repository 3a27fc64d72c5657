/**
 * Runs one thing's work, a turn at a time and never two at once. It keeps an alarm set for as long as
 * there may be work, so that after a crash the alarm starts the same loop again.
 */

/** `next`: go on at once. `idle`: no work is left. A number: wait for a wake, or for that many milliseconds. */
export type Turn = "next" | "idle" | number;

/** Thrown by a step that cannot finish yet. It runs again at the next wake. */
export class NotYet extends Error {}

export interface WorkHost {
  takeTurn(): Promise<Turn>;
  setAlarm(inMs: number): Promise<void>;
  onFault(error: unknown): void;
}

/** How soon the alarm picks up work whose object died in mid-turn. */
export const BACKSTOP_MS = 10_000;
/** It doubles, or thousands of objects would keep an overloaded database overloaded. */
const AFTER_FAULT = { firstMs: 2000, maxMs: 30_000 };

export class WorkDriver {
  readonly #host: WorkHost;
  #running: Promise<void> | undefined;
  #woken = false;
  #faultsInARow = 0;

  constructor(host: WorkHost) {
    this.#host = host;
  }

  /** Resolves when the work has ended or waits. A wake during a turn earns another turn. */
  wake(): Promise<void> {
    this.#woken = true;
    // Started in a later tick, so that even a wake from the turn's first line finds it running.
    this.#running ??= Promise.resolve().then(() => this.#drive());
    return this.#running;
  }

  async #takeTurn(): Promise<Turn> {
    try {
      const turn = await this.#host.takeTurn();
      this.#faultsInARow = 0;
      return turn;
    } catch (error) {
      this.#host.onFault(error);
      return Math.min(AFTER_FAULT.firstMs * 2 ** this.#faultsInARow++, AFTER_FAULT.maxMs);
    }
  }

  async #drive(): Promise<void> {
    try {
      while (this.#woken) {
        this.#woken = false;
        const turn = await this.#takeTurn();
        if (turn === "next") this.#woken = true;
        else if (turn !== "idle") await this.#host.setAlarm(turn);
      }
    } finally {
      this.#running = undefined;
    }
  }
}
