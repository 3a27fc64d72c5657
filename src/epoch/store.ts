/** A restore or an import begins an epoch, in which Rackwire only observes until an operator resumes it. */
import { type SQL, sql } from "drizzle-orm";
import { integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { guard } from "../db/change.ts";
import type { Query } from "../db/database.ts";

export const epochs = sqliteTable(
  "epochs",
  {
    number: integer().primaryKey(),
    /** Numbers repeat after a restore to an earlier point; this never does. */
    uuid: text().notNull(),
    cause: text().notNull(),
    began_at: integer().notNull(),
    resumed_at: integer(),
  },
  () => [uniqueIndex("epochs_observing").on(sql`(resumed_at is null)`).where(sql`resumed_at is null`)],
);

/** Logged by a restore and by each batch of an import, even within an epoch that is open. */
export const OBSERVE_ENTRY = "rackwire.epoch.observe";

export type Epoch = typeof epochs.$inferSelect;

/** A condition, for a guard or for a statement that must match nothing meanwhile. */
const OBSERVING: SQL = sql`exists (select 1 from ${epochs} where resumed_at is null)`;

export const observingQuery = (): Query<boolean> => ({
  statement: sql`select ${OBSERVING} as observing`,
  decode: ([row]) => Boolean(row?.observing),
});

/** Undefined if nothing was ever restored or imported. */
export const latestEpoch = (): Query<Epoch | undefined> => ({
  statement: sql`select * from ${epochs} order by number desc limit 1`,
  // The columns are plain, so a raw row is already of this type.
  decode: ([row]) => row as Epoch | undefined,
});

export const openEpoch = (cause: string): SQL =>
  sql`insert into ${epochs} (uuid, cause, began_at)
    select ${crypto.randomUUID()}, ${cause}, ${Date.now()} where not ${OBSERVING}`;

/** Changes when an epoch begins and when it ends, so that a bridge's cursor or tag from before then is void. */
export const epochTag = (): Query<string> => ({
  statement: sql`select uuid || iif(resumed_at is null, '-observing', '') as tag
    from ${epochs} order by number desc limit 1`,
  decode: ([row]) => String(row?.tag ?? ""),
});

export const closeEpoch = ({ uuid }: Epoch): SQL[] => [
  sql`update ${epochs} set resumed_at = ${Date.now()} where uuid = ${uuid} and resumed_at is null`,
  guard(sql`changes() = 1`),
];
