/**
 * How much of something is in use. The platform may end a request without running its `finally`, so what is
 * never given back stops counting by itself, after one to two periods.
 */
export class Occupancy {
  readonly #periodMs: number;
  #current = { held: 0 };
  #previous = { held: 0 };
  #period = 0;

  constructor(periodMs: number) {
    this.#periodMs = periodMs;
  }

  held(now: number): number {
    const period = Math.floor(now / this.#periodMs);
    if (period > this.#period) {
      this.#previous = period === this.#period + 1 ? this.#current : { held: 0 };
      this.#current = { held: 0 };
      this.#period = period;
    }
    return this.#current.held + this.#previous.held;
  }

  /** Returns the function that gives it back, to be called once. */
  take(amount: number, now: number): () => void {
    this.held(now);
    const taken = this.#current;
    taken.held += amount;
    return () => {
      taken.held -= amount;
    };
  }
}
