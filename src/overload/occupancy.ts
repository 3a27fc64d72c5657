/** In all, and by each source that holds any. */
const nothing = () => ({ held: 0, bySource: new Map<string, number>() });

/**
 * How much of something is in use. The platform may end a request without running its `finally`, so what is
 * never given back stops counting by itself, after one to two periods.
 */
export class Occupancy {
  readonly #periodMs: number;
  #current = nothing();
  #previous = nothing();
  #period = 0;

  constructor(periodMs: number) {
    this.#periodMs = periodMs;
  }

  held(now: number): number {
    const period = Math.floor(now / this.#periodMs);
    if (period > this.#period) {
      this.#previous = period === this.#period + 1 ? this.#current : nothing();
      this.#current = nothing();
      this.#period = period;
    }
    return this.#current.held + this.#previous.held;
  }

  /** A source that holds nothing finds as much room again, so no one source can shut out the others. */
  isFull(size: number, now: number, source?: string): boolean {
    const held = this.held(now);
    if (held < size) return false;
    if (source === undefined || held >= 2 * size) return true;
    return this.#current.bySource.has(source) || this.#previous.bySource.has(source);
  }

  /** Returns the function that gives it back, to be called once. */
  take(amount: number, now: number, source?: string): () => void {
    this.held(now);
    const taken = this.#current;
    const add = (more: number) => {
      taken.held += more;
      if (source === undefined) return;
      const own = (taken.bySource.get(source) ?? 0) + more;
      if (own > 0) taken.bySource.set(source, own);
      else taken.bySource.delete(source);
    };
    add(amount);
    return () => add(-amount);
  }
}
