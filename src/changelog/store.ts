/** Every change writes its entries here, in its own batch, so the log and the record never disagree. */
import { and, gt, inArray, lt, type SQL, sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Origin } from "../context.ts";
import type { Query } from "../db/database.ts";
import { type JsonObject, parseJson } from "../json.ts";

export const changeLog = sqliteTable(
  "change_log",
  {
    sequence: integer().primaryKey({ autoIncrement: true }),
    /** Only on a change's first entry. */
    change_id: text(),
    type: text().notNull(),
    resource_id: text().notNull(),
    projects: text().notNull(),
    payload: text().notNull(),
    request_id: text().notNull(),
    actor: text(),
    created_at: integer().notNull(),
  },
  (table) => [
    uniqueIndex("change_log_change_id").on(table.change_id).where(sql`change_id is not null`),
    index("change_log_type").on(table.type),
  ],
);

export interface Entry {
  /** Upstream's name for the notification where it has one, as in `baremetal.node.create.end`. */
  type: string;
  resourceId: string;
  /** The projects that own the resource. */
  projects?: (string | null)[];
  /** Never a secret. */
  payload: JsonObject;
}

export function appendEntries(origin: Origin, changeId: string | null, entries: Entry[]): SQL {
  const rows = entries.map((entry) => [
    entry.type,
    entry.resourceId,
    JSON.stringify([...new Set(entry.projects)].filter(Boolean)),
    JSON.stringify(entry.payload),
  ]);
  return sql`insert into ${changeLog}
    (change_id, type, resource_id, projects, payload, request_id, actor, created_at)
    select iif(key = 0, ${changeId}, null), value ->> 0, value ->> 1, value ->> 2, value ->> 3,
      ${origin.requestId}, ${origin.actor}, ${Date.now()}
    from json_each(${JSON.stringify(rows)}) order by key`;
}

export const isRepeatedChange = (columns: string): boolean => columns === "change_log.change_id";

/** A number that changes whenever an entry of one of these types is written, or the last one is pruned. */
export function latestOf(types: string[]): Query<number> {
  return {
    statement: sql`select coalesce(
      (select max((select max(sequence) from ${changeLog} where type = wanted.value))
        from json_each(${JSON.stringify(types)}) as wanted),
      (select -min(sequence) from ${changeLog}), 0) as latest`,
    decode: ([row]) => Number(row?.latest),
  };
}

export function entriesAfter(sequence: number, limit: number, resourceId?: string): Query<JsonObject[]> {
  const wanted = and(
    gt(changeLog.sequence, sequence),
    resourceId === undefined ? undefined : sql`${changeLog.resource_id} = ${resourceId}`,
  );
  return {
    statement: sql`select * from ${changeLog} where ${wanted} order by sequence limit ${limit}`,
    decode: (rows) =>
      rows.map(({ change_id: _internal, ...row }) => ({
        ...row,
        projects: parseJson(String(row.projects)),
        payload: parseJson(String(row.payload)),
        created_at: new Date(Number(row.created_at)).toISOString(),
      })),
  };
}

/** Looks only at the oldest entries, so that its cost does not grow with the log. */
export function pruneEntries(before: number, atMost: number): SQL {
  const oldest = sql`(select sequence from ${changeLog} order by sequence limit ${atMost})`;
  const anyExpired = sql`(select created_at from ${changeLog} order by sequence limit 1) < ${before}`;
  return sql`delete from ${changeLog}
    where ${and(anyExpired, inArray(changeLog.sequence, oldest), lt(changeLog.created_at, before))}`;
}
