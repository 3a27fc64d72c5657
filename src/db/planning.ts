/** SQLite has no statistics here, and takes every index to select a few rows. These help it where that is wrong. */
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Query } from "./database.ts";

const MANY = 1000;

/** A page of a few rows is best found through their index and sorted, and one of many by walking the table. */
export const hasMany = (table: SQLWrapper, where: SQL): Query<boolean> => ({
  statement: sql`select 1 from ${table} where ${where} limit 1 offset ${sql.raw(String(MANY))}`,
  decode: (rows) => rows.length > 0,
});

/** The condition is checked on rows that are found in some other way. */
export const unindexed = (condition: SQL): SQL => sql`iif(${condition}, true, false)`;

/** Its index is used only if no other can be. */
export const broad = (condition: SQL): SQL => sql`likelihood(${condition}, 0.0001)`;
