/** The tables that a backup covers: all of the schema's, so a new one needs nothing here. */
import { is, type SQL, sql } from "drizzle-orm";
import { getTableConfig, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Query } from "../db/database.ts";
import * as schema from "../schema.ts";
import { transfers } from "./store.ts";

/** Each with its columns, and after the tables that it refers to. */
export function coveredTables(): Map<string, string[]> {
  const ordered = new Map<string, string[]>();
  const visit = (table: SQLiteTable) => {
    const { name, columns, foreignKeys } = getTableConfig(table);
    if (ordered.has(name)) return;
    for (const key of foreignKeys) visit(key.reference().foreignTable);
    ordered.set(
      name,
      columns.map((column) => column.name),
    );
  };
  for (const each of Object.values(schema)) if (is(each, SQLiteTable) && each !== transfers) visit(each);
  return ordered;
}

export const columnList = (columns: string[]): SQL =>
  sql.join(
    columns.map((name) => sql.identifier(name)),
    sql`, `,
  );

export const numberQuery = (statement: SQL): Query<number> => ({
  statement,
  decode: ([row = {}]) => Number(Object.values(row)[0] ?? 0),
});

/** Both wrangler and `rackwire serve` record migrations in this table. */
export const migrationLevel = () => numberQuery(sql`select count(*) from d1_migrations`);
