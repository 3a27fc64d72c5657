/** Keyset paging in one round trip: a page costs the same however far into the list it is. */
import { and, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Query } from "../db/database.ts";
import type { Fields } from "./field.ts";
import type { Resource, RowOf } from "./resource.ts";

export interface PageRequest {
  /** What the caller may see. A marker outside it does not exist. */
  visible?: SQL | undefined;
  filters: (SQL | undefined)[];
  /** A stored field, or `id` for the order of creation. */
  sortKey: string;
  descending: boolean;
  /** The key of the last row of the previous page. */
  marker?: string | undefined;
  limit: number;
  /** The stored fields that are needed, if not all. */
  columns?: string[] | undefined;
}

/** SQLite sorts nulls first, and comparisons with them are never true, so they need their own cases. */
function afterMarker(resource: Resource<Fields>, request: PageRequest, isMarker: SQL): SQL {
  const markers = (column: SQL) => sql`(select ${column} from ${resource.table} where ${isMarker})`;
  const beyond = sql.raw(request.descending ? "<" : ">");
  const laterId = sql`id ${beyond} ${markers(sql`id`)}`;
  if (request.sortKey === "id") return laterId;

  const own = sql`${sql.identifier(request.sortKey)}`;
  const theirs = markers(own);
  const [earlier, later] = request.descending ? [own, theirs] : [theirs, own];
  return sql`(${own} ${beyond} ${theirs} or (${own} is ${theirs} and ${laterId})
    or (${earlier} is null and ${later} is not null))`;
}

/** The page, and whether its marker exists. */
export function pageQueries<Own extends Fields>(
  resource: Resource<Own>,
  request: PageRequest,
): [Query<RowOf<Resource<Own>>[]>, Query<boolean>] {
  const isMarker = sql`${sql.identifier(resource.key)} = ${request.marker ?? null}`;
  const paged = request.marker !== undefined;
  const where = and(
    request.visible,
    ...request.filters,
    paged ? afterMarker(resource, request, isMarker) : undefined,
  );
  const direction = sql.raw(request.descending ? "desc" : "asc");
  const columns = request.columns?.map((name) => sql.identifier(name));
  return [
    {
      statement: sql`select ${columns ? sql.join(columns, sql`, `) : sql`*`} from ${resource.table}
        where ${where ?? sql`true`}
        order by ${sql.identifier(request.sortKey)} ${direction}, id ${direction} limit ${request.limit}`,
      decode: resource.all().decode,
    },
    {
      statement: sql`select 1 from ${resource.table} where ${and(isMarker, request.visible)}`,
      decode: (rows) => !paged || rows.length > 0,
    },
  ];
}

/** `column in (...)` with one bound value, since D1 allows only 100 in a statement. */
export const isAmong = (column: SQLWrapper, values: readonly unknown[]): SQL =>
  sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
