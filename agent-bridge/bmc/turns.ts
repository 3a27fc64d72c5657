/** Runs work one at a time for each key, in order of arrival. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>();

  /** An abort ends the wait for a turn at once; work that has begun must heed the signal itself. */
  take<Result>(key: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = () => reject(signal.reason);
      signal.addEventListener("abort", leave, { once: true });
      const turn: Promise<unknown> = (this.#last.get(key) ?? Promise.resolve())
        .then(() => {
          signal.removeEventListener("abort", leave);
          signal.throwIfAborted();
          return work();
        })
        .then(resolve, reject)
        .finally(() => this.#last.get(key) === turn && this.#last.delete(key));
      this.#last.set(key, turn);
    });
  }
}
