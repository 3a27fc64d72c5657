import type { Database, Query } from "./database.ts";

/** Under the 5 s that settings, policy and revocations promise, with room for the read itself. */
export const LIFETIME_MS = 4000;

export interface Cached<Value> {
  get(db: Database): Promise<Value>;
  /** Call after a write, so that at least this isolate sees it at once. */
  forget(): void;
}

/** A small, rarely changed part of the record that each isolate remembers for a few seconds. */
export function cached<Value>(query: () => Query<Value>): Cached<Value> {
  // Only a finished value is shared: the runtime does not let one request await another's I/O.
  let held: { value: Value; readAt: number } | undefined;
  let generation = 0;
  return {
    async get(db) {
      const readAt = Date.now();
      if (held && readAt - held.readAt < LIFETIME_MS) return held.value;
      const started = generation;
      const value = await db.get(query());
      if (started === generation && readAt >= (held?.readAt ?? 0)) held = { value, readAt };
      return value;
    },
    forget() {
      held = undefined;
      generation++;
    },
  };
}
