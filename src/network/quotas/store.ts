import { type SQL, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Query } from "../../db/database.ts";

/** The condition of a partial index. */
export const IS_LARGE = "allowed > 1000";

/** Only the limits that differ from the defaults, or were set to the same. */
export const quotaTable = sqliteTable(
  "network_quotas",
  { project_id: text().notNull(), resource: text().notNull(), allowed: integer().notNull() },
  (table) => [
    primaryKey({ columns: [table.project_id, table.resource] }),
    index("network_quotas_large").on(table.resource).where(sql.raw(IS_LARGE)),
  ],
);

/** See `tallies.ts`. */
export const tallyTable = sqliteTable(
  "network_quota_tallies",
  {
    project_id: text().notNull(),
    resource: text().notNull(),
    last_id: integer().notNull(),
    last_uuid: text().notNull(),
    counted: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.project_id, table.resource] })],
);

export const storedLimit = (project: SQL, resource: string): SQL =>
  sql`(select allowed from ${quotaTable} where ${quotaTable.project_id} = ${project} and resource = ${resource})`;

/** By project, then by resource. */
export const storedLimits = (project?: string): Query<Map<string, Record<string, number>>> => ({
  statement: sql`select project_id, json_group_object(resource, allowed) as limits from ${quotaTable}
    where ${project === undefined ? sql`true` : sql`project_id = ${project}`} group by project_id`,
  decode: (rows) => new Map(rows.map((row) => [String(row.project_id), JSON.parse(String(row.limits))])),
});

export const writeLimits = (project: string, limits: Record<string, number>): SQL =>
  sql`insert or replace into ${quotaTable} (project_id, resource, allowed)
    select ${project}, key, value from json_each(${JSON.stringify(limits)})`;

export const removeLimits = (project: string): SQL =>
  sql`delete from ${quotaTable} where project_id = ${project}`;
