import { type SQL, sql } from "drizzle-orm";
import { sqliteTable, text } from "drizzle-orm/sqlite-core";
import * as v from "valibot";
import { cached } from "../db/cached.ts";
import type { Query } from "../db/database.ts";
import { type Settings, settingsSchema } from "./definition.ts";

export const settingsTable = sqliteTable("settings", { name: text().primaryKey(), value: text().notNull() });

export const settingsQuery = (): Query<Settings> => ({
  statement: sql`select name, value from ${settingsTable}`,
  decode: (rows) =>
    v.parse(settingsSchema, Object.fromEntries(rows.map((row) => [row.name, JSON.parse(String(row.value))]))),
});

export const currentSettings = cached(settingsQuery);

/** Null brings back the default. */
export const writeSetting = (name: string, value: unknown): SQL =>
  value === null
    ? sql`delete from ${settingsTable} where name = ${name}`
    : sql`insert or replace into ${settingsTable} (name, value) values (${name}, ${JSON.stringify(value)})`;
