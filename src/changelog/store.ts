/** Every change writes its entries here, in its own batch, so the log and the record never disagree. */
import { and, gt, type SQL, sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Origin } from "../context.ts";
import type { Query } from "../db/database.ts";
import { type JsonObject, parseJson } from "../json.ts";

/** An entry has at most two projects. A query uses their indexes only if it spells them like this. */
export const PROJECT_COLUMNS = [sql`(projects ->> 0)`, sql`(projects ->> 1)`];

export const changeLog = sqliteTable(
  "change_log",
  {
    sequence: integer().primaryKey({ autoIncrement: true }),
    /** Only on a change's first entry. */
    change_id: text(),
    type: text().notNull(),
    resource_id: text().notNull(),
    related_id: text(),
    projects: text().notNull(),
    payload: text().notNull(),
    request_id: text().notNull(),
    actor: text(),
    created_at: integer().notNull(),
  },
  (table) => [
    uniqueIndex("change_log_change_id").on(table.change_id).where(sql`change_id is not null`),
    index("change_log_type").on(table.type),
    index("change_log_resource_id").on(table.resource_id),
    index("change_log_related_id").on(table.related_id).where(sql`related_id is not null`),
    index("change_log_request_id").on(table.request_id),
    ...PROJECT_COLUMNS.map((project, place) =>
      index(`change_log_project_${place}`).on(project).where(sql`${project} is not null`),
    ),
  ],
);

/** Requests that a retry has taken over. They may be running still, but can no longer commit. */
export const supersededRequests = sqliteTable("superseded_requests", {
  request_id: text().primaryKey(),
  created_at: integer().notNull(),
});

export interface Entry {
  /** Upstream's name for the notification where it has one, as in `baremetal.node.create.end`. */
  type: string;
  resourceId: string;
  /** The machine, port, guest or host that the resource belongs to, whose timeline shows the entry too. */
  relatedId?: string | null | undefined;
  /** The project that owns the resource, then its lessee or its parent's owner. */
  projects?: (string | null)[];
  /** Never a secret. */
  payload: JsonObject;
}

const inPlaces = ([owner, second]: Entry["projects"] = []) =>
  second && second !== owner ? [owner || null, second] : owner ? [owner] : [];

export function appendEntries(origin: Origin, changeId: string | null, entries: Entry[]): SQL {
  const rows = entries.map((entry) => [
    entry.type,
    entry.resourceId,
    JSON.stringify(inPlaces(entry.projects)),
    JSON.stringify(entry.payload),
    entry.relatedId || null,
  ]);
  // Null breaks the column's constraint, which costs less than a guard of its own.
  const requestId = sql`(select ${origin.requestId}
    where not exists (select 1 from ${supersededRequests} where request_id = ${origin.requestId}))`;
  return sql`insert into ${changeLog}
    (change_id, type, resource_id, projects, payload, related_id, request_id, actor, created_at)
    select iif(key = 0, ${changeId}, null), value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4,
      ${requestId}, ${origin.actor}, ${Date.now()}
    from json_each(${JSON.stringify(rows)}) order by key`;
}

export const isRepeatedChange = (columns: string): boolean => columns === "change_log.change_id";

export const isSuperseded = (error: string): boolean =>
  error.includes("NOT NULL constraint failed: change_log.request_id");

export interface Extent {
  /** A reader at this sequence or later has missed nothing. */
  pruned: number;
  latest: number;
}

export const logExtent = (): Query<Extent> => ({
  statement: sql`select (select min(sequence) - 1 from ${changeLog}) as pruned,
    coalesce((select max(sequence) from ${changeLog}), (select seq from sqlite_sequence where name = 'change_log'), 0) as latest`,
  decode: ([row]) => ({ pruned: Number(row?.pruned ?? row?.latest), latest: Number(row?.latest) }),
});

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
      rows.map(({ change_id: _internal, related_id: _related, ...row }) => ({
        ...row,
        projects: JSON.parse(String(row.projects)).filter(Boolean),
        payload: parseJson(String(row.payload)),
        created_at: new Date(Number(row.created_at)).toISOString(),
      })),
  };
}

/**
 * Looks only at the oldest entries, so that its cost does not grow with the log. It stops at the first that is to
 * be kept: writers' clocks differ, and a hole would be a gap that no reader could notice.
 */
export function pruneEntries(before: number, atMost: number): SQL {
  const start = sql`(select min(sequence) from ${changeLog})`;
  const firstKept = sql`(select sequence from ${changeLog}
    where sequence < ${start} + ${atMost} and created_at >= ${before} order by sequence limit 1)`;
  return sql`delete from ${changeLog} where sequence < coalesce(${firstKept}, ${start} + ${atMost})`;
}
