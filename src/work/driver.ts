/**
 * Runs one thing's work, a turn at a time and never two at once. It keeps an alarm set for as long as
 * there may be work, so that after a crash the alarm starts the same loop again.
 */

/** `next`: go on at once. `idle`: no work is left. A number: wait for a wake, or for that many milliseconds. */
export type Turn = "next" | "idle" | number;

export interface WorkHost {
  takeTurn(): Promise<Turn>;
  setAlarm(inMs: number): Promise<void>;
  onFault(error: unknown): void;
}

/** How soon the alarm picks up work whose object died in mid-turn. */
export const BACKSTOP_MS = 10_000;
const AFTER_FAULT_MS = 2000;

export class WorkDriver {
  readonly #host: WorkHost;
  #running: Promise<void> | undefined;
  #woken = false;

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

  async #drive(): Promise<void> {
    try {
      while (this.#woken) {
        this.#woken = false;
        const turn = await this.#host.takeTurn().catch((error) => {
          this.#host.onFault(error);
          return AFTER_FAULT_MS;
        });
        if (turn === "next") this.#woken = true;
        else if (turn !== "idle") await this.#host.setAlarm(turn);
      }
    } finally {
      this.#running = undefined;
    }
  }
}
