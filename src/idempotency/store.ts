import { type SQL, sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { supersededRequests } from "../changelog/store.ts";
import type { Query } from "../db/database.ts";

/** No longer than the change log's shortest retention, since a retry may have to look there. */
const LIFETIME_MS = 86_400_000;

export const idempotencyKeys = sqliteTable(
  "idempotency_keys",
  {
    /** A hash of the key and of who sent it. */
    id: text().primaryKey(),
    fingerprint: text().notNull(),
    /** The one request that may commit under this key. */
    request_id: text().notNull(),
    /** That request has ended, with or without an answer that could be kept. */
    ended: integer({ mode: "boolean" }).notNull().default(false),
    /** Sealed, as it may hold a secret that is shown only once. */
    answer: text(),
    created_at: integer().notNull(),
  },
  (table) => [index("idempotency_keys_created_at").on(table.created_at)],
);

export type Claim = typeof idempotencyKeys.$inferSelect;
export type Claimant = Pick<Claim, "id" | "fingerprint" | "request_id">;

/** Takes the key, if it is free. */
export const claimKey = ({ id, fingerprint, request_id }: Claimant): SQL =>
  sql`insert into ${idempotencyKeys} (id, fingerprint, request_id, created_at)
    values (${id}, ${fingerprint}, ${request_id}, ${Date.now()}) on conflict do nothing`;

export const claimOf = (id: string): Query<Claim | undefined> => ({
  statement: sql`select * from ${idempotencyKeys} where id = ${id}`,
  // The row has this table's columns.
  decode: ([row]) => row && ({ ...row, ended: row.ended === 1 } as Claim),
});

const isStill = ({ id, request_id }: Claimant) => sql`id = ${id} and request_id = ${request_id}`;

/** Hands the key on, unless the earlier request has committed. From then on the earlier request cannot commit. */
export const supersede = (earlier: Claim, heir: Claimant, hasCommitted: SQL): SQL[] => [
  sql`update ${idempotencyKeys} set request_id = ${heir.request_id}, fingerprint = ${heir.fingerprint},
    ended = 0, created_at = ${Date.now()} where ${isStill(earlier)} and answer is null and not ${hasCommitted}`,
  sql`insert or ignore into ${supersededRequests} (request_id, created_at)
    select ${earlier.request_id}, ${Date.now()} where changes() = 1`,
];

export const endClaim = (claim: Claimant, answer: string | null): SQL =>
  sql`update ${idempotencyKeys} set ended = 1, answer = ${answer} where ${isStill(claim)}`;

export const releaseKey = (claim: Claimant, hasCommitted: SQL): SQL =>
  sql`delete from ${idempotencyKeys} where ${isStill(claim)} and not ${hasCommitted}`;

export function pruneKeys(atMost: number): SQL[] {
  const expiry = Date.now() - LIFETIME_MS;
  return [
    sql`delete from ${idempotencyKeys}
      where rowid in (select rowid from ${idempotencyKeys} where created_at < ${expiry} limit ${atMost})`,
    sql`delete from ${supersededRequests} where created_at < ${expiry}`,
  ];
}
