import { useSyncExternalStore } from "react";

const BATCH_MS = 50;

/** State that lives outside React. Changes that come close together cause one render. */
export abstract class Observable<Snapshot> {
  readonly #listeners = new Set<() => void>();
  #snapshot: Snapshot | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  protected abstract describe(): Snapshot;

  protected get isWatched(): boolean {
    return this.#listeners.size > 0;
  }

  protected changed(): void {
    this.#timer ??= setTimeout(() => this.publish(), BATCH_MS);
  }

  protected publish(): void {
    clearTimeout(this.#timer);
    this.#timer = this.#snapshot = undefined;
    for (const listener of this.#listeners) listener();
  }

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  readonly read = (): Snapshot => {
    this.#snapshot ??= this.describe();
    return this.#snapshot;
  };
}

export const useObserved = <Snapshot>({ subscribe, read }: Observable<Snapshot>): Snapshot =>
  useSyncExternalStore(subscribe, read);
