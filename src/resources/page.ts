/** Keyset paging in one round trip: a page costs the same however far into the list it is. */
import { and, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Query } from "../db/database.ts";
import { PlatformLimit } from "../limits.ts";
import { inParts } from "../lists.ts";
import type { Field, Fields } from "./field.ts";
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
  /** Stored fields that are shown as they are. They come as JSON text, which is far quicker than as columns. */
  verbatim?: string[] | undefined;
}

/** SQLite sorts nulls first, and comparisons with them are never true, so they need their own cases. */
function afterMarker(resource: Resource<Fields>, request: PageRequest, isMarker: SQL): SQL[] {
  const markers = (column: SQL) => sql`(select ${column} from ${resource.table} where ${isMarker})`;
  const beyond = sql.raw(request.descending ? "<" : ">");
  const laterId = sql`id ${beyond} ${markers(sql`id`)}`;
  if (request.sortKey === "id") return [laterId];

  const own = sql`${sql.identifier(request.sortKey)}`;
  const theirs = markers(own);
  // Each case is one range of the column's index. No value sorts before the first, and none matches null.
  const lowest = sql.raw(resource.field(request.sortKey)?.type === "text" ? "''" : "-9e999");
  const acrossNulls = request.descending
    ? sql`${own} is null and id >= iif(${theirs} is null, null, 0)`
    : sql`${own} >= iif(${theirs} is null, ${lowest}, null)`;
  return [sql`${own} is ${theirs} and ${laterId}`, sql`${own} ${beyond} ${theirs}`, acrossNulls];
}

function orderOf({ sortKey, descending }: PageRequest): SQL {
  const direction = sql.raw(descending ? "desc" : "asc");
  return sql`order by ${sql.identifier(sortKey)} ${direction}, id ${direction}`;
}

/** SQLite would walk an index from its start for an `or` of ranges, so each is searched by itself. */
function inAnyRange(resource: Resource<Fields>, request: PageRequest, where: SQL | undefined, ranges: SQL[]) {
  const { index, unique } = resource.field(request.sortKey) ?? {};
  if (index === "sparse" || !(index || unique)) return and(where, or(...ranges));
  const firsts = ranges.map(
    (range) =>
      sql`select id from (select id from listed where ${range} ${orderOf(request)} limit ${request.limit})`,
  );
  return sql`id in (with listed as not materialized (select * from ${resource.table} where ${where ?? sql`true`})
    ${sql.join(firsts, sql` union all `)})`;
}

/** A Worker has 128 MB, and rows can be large, so a page ends early once its documents add up to this. */
const PAGE_CHARACTERS = 4_000_000;

export interface Page<Row> {
  rows: Row[];
  /** For each row, its `verbatim` fields as members of an object, each followed by a comma. */
  members: string[];
  /** Whether more rows may follow. */
  full: boolean;
}

function asMembers({ entries }: Resource<Fields>, names: string[]): string {
  const shown = entries.filter(([name]) => names.includes(name));
  return inParts(shown, PlatformLimit.functionArguments - 1)
    .map(formatted)
    .join(" || ");
}

function formatted(fields: [string, Field][]): string {
  const values = fields.map(([name, { type }]) => {
    if (type === "json") return `ifnull("${name}", 'null')`;
    if (type === "boolean") return `case "${name}" when 1 then 'true' when 0 then 'false' else 'null' end`;
    return `json_quote("${name}")`;
  });
  return `format(${[`'${fields.map(([name]) => `"${name}":%s,`).join("")}'`, ...values].join(", ")})`;
}

function pageStatement(resource: Resource<Fields>, request: PageRequest, where: SQL | undefined): SQL {
  const { table } = resource;
  const names = request.columns ?? resource.storedNames;
  const { verbatim = [] } = request;
  const isRead = (name: string) => names.includes(name) || verbatim.includes(name);
  const documents = resource.entries.filter(([name, field]) => field.type === "json" && isRead(name));
  const size = sql.raw(["0", ...documents.map(([name]) => `ifnull(length("${name}"), 0)`)].join(" + "));
  const selected = names.map((name) => `"${name}"`);
  if (verbatim.length > 0) selected.push(`${asMembers(resource, verbatim)} as page_members`);
  const columns = sql`${sql.raw(selected.join(", "))}, ${size} as page_size`;
  const direction = sql.raw(request.descending ? "desc" : "asc");
  const key = sql.identifier(request.sortKey);
  const order = orderOf(request);
  const page = sql`from ${table} where ${where ?? sql`true`} ${order} limit ${request.limit}`;
  if (documents.length === 0) return sql`select ${columns} ${page}`;

  const running = sql`select id, sum(size) over (order by sorted ${direction}, id ${direction}) - size as before
    from (select id, ${key} as sorted, ${size} as size ${page})`;
  return sql`select ${columns} from ${table}
    where id in (select id from (${running}) where before < ${PAGE_CHARACTERS}) ${order}`;
}

/** The page, and whether its marker exists. */
export function pageQueries<Own extends Fields>(
  resource: Resource<Own>,
  request: PageRequest,
): [Query<Page<RowOf<Resource<Own>>>>, Query<boolean>] {
  const isMarker = sql`${sql.identifier(resource.key)} = ${request.marker ?? null}`;
  const paged = request.marker !== undefined;
  const listed = and(request.visible, ...request.filters);
  const where = paged
    ? inAnyRange(resource, request, listed, afterMarker(resource, request, isMarker))
    : listed;
  return [
    {
      statement: pageStatement(resource, request, where),
      decode: (raws) => ({
        rows: resource.all().decode(raws),
        members: raws.map((raw) => String(raw.page_members ?? "")),
        full:
          raws.length === request.limit ||
          raws.reduce((sum, raw) => sum + Number(raw.page_size), 0) >= PAGE_CHARACTERS,
      }),
    },
    {
      statement: sql`select 1 from ${resource.table} where ${and(isMarker, request.visible)}`,
      decode: (rows) => !paged || rows.length > 0,
    },
  ];
}

/** `column in (...)` with one bound value, since D1 allows only 100 in a statement. */
export const isAmong = (column: SQLWrapper, values: readonly unknown[]): SQL =>
  values.length === 1 && typeof values[0] === "string"
    ? sql`${column} in (${values[0]})`
    : sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
