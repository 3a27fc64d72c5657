import { type SQL, sql } from "drizzle-orm";
import { sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Query } from "../db/database.ts";

export const policyTable = sqliteTable("policy_overrides", {
  name: text().primaryKey(),
  rule: text().notNull(),
});

/** Each name and its rule's text, in the order of the operator's file. */
export const storedOverrides = (): Query<[string, string][]> => ({
  statement: sql`select name, rule from ${policyTable} order by rowid`,
  decode: (rows) => rows.map((row) => [String(row.name), String(row.rule)]),
});

export const replaceOverrides = (rules: Record<string, string>): SQL[] => [
  sql`delete from ${policyTable}`,
  sql`insert into ${policyTable} (name, rule) select key, value from json_each(${JSON.stringify(rules)})`,
];
