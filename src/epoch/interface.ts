/** What the rest of the Worker may use of epochs. */
import type { SQL } from "drizzle-orm";
import type { Entry } from "../changelog/store.ts";
import type { Database } from "../db/database.ts";
import { conflict } from "../errors.ts";
import { OBSERVE_ENTRY, observingQuery, openEpoch } from "./store.ts";

export { type Epoch, epochTag, latestEpoch, observingQuery } from "./store.ts";

/**
 * For a change's batch: from its commit on, nothing acts on a machine, guest, switch, DHCP or OVN until
 * `rackwire resume`. Harmless when observing already. `cause` completes "Observing since ...": `an import from Ironic`.
 */
export const beginObserving = (cause: string): { writes: SQL[]; entries: Entry[] } => ({
  writes: [openEpoch(cause)],
  entries: [{ type: OBSERVE_ENTRY, resourceId: "epoch", payload: { cause } }],
});

/** Never cached. */
export const isObserving = (db: Database): Promise<boolean> => db.get(observingQuery());

export const ONLY_OBSERVING =
  "Rackwire only observes since a restore or an import, so it acts on no machine, guest or network. Run `rackwire resume` to end that.";

export async function refuseIfObserving(db: Database): Promise<void> {
  if (await isObserving(db)) throw conflict(ONLY_OBSERVING);
}

/** How often held work looks again. `rackwire resume` wakes it sooner. */
export const HELD_MS = 30_000;
