import type { Entry } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import { ApiError, conflict } from "../errors.ts";

/** Somewhere that sealed values are kept. Whoever keeps any declares where, so that keys can be rotated. */
export interface SealedPlace {
  /** `table.column`, or a prefix in R2. */
  name: string;
  /** How many values there are under each key id. */
  count(context: Context): Promise<[string, number][]>;
  /** Moves a bounded number of values from these keys to the first key, and returns how many it moved. */
  reseal(context: Context, keyIds: string[]): Promise<number>;
}

export const resealEntry = (place: string, count: number): Entry => ({
  type: "rackwire.keys.reseal",
  resourceId: "keys",
  payload: { place, count },
});

/** For `.catch` on opening a value whose key is set. */
export const damaged = (owner: string) => (error: unknown) => {
  if (error instanceof ApiError) throw error;
  throw conflict(`The stored secret ${owner} is damaged. Set it again or remove it, then reseal again.`);
};
