/** Backups and restores that are under way. Each has scratch tables of its own, which no migration knows. */
import { type SQL, sql } from "drizzle-orm";
import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Query } from "../db/database.ts";
import type { Manifest } from "./format-schema.ts";

export const transfers = sqliteTable("backup_transfers", {
  id: text().primaryKey(),
  kind: text({ enum: ["backup", "restore"] }).notNull(),
  /** Null until a backup's snapshot is counted. */
  manifest: text(),
  /** A backup's last entry of the change log. For a restore it is set once the record is replaced. */
  sequence: integer(),
  touched_at: integer().notNull(),
});

export interface Transfer {
  id: string;
  kind: "backup" | "restore";
  manifest: Manifest | null;
  sequence: number | null;
  touched_at: number;
}

export const transferQuery = (statement: SQL): Query<Transfer[]> => ({
  statement,
  // Only this folder writes these rows.
  decode: (rows) => rows.map((row) => ({ ...row, manifest: JSON.parse(String(row.manifest)) }) as Transfer),
});

/** The one that was used last comes first. */
export const allTransfers = () => transferQuery(sql`select * from ${transfers} order by touched_at desc`);

export const openBackups = (): Query<string[]> => ({
  statement: sql`select id from ${transfers} where kind = 'backup'`,
  decode: (rows) => rows.map((row) => String(row.id)),
});

export const scratchPrefix = (id: string): string => `scratch_${id.replaceAll("-", "")}_`;
export const scratch = (id: string, table: string) => sql.identifier(scratchPrefix(id) + table);

/** In R2: what was deleted while a backup was being read. */
export const KEPT_ROOT = "backups/";
export const keptPrefix = (id: string): string => `${KEPT_ROOT}${id}/`;
