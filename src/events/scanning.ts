/** Reads a stretch of the change log, by an index where a filter has one. No read grows with the log. */
import { and, or, type SQL, sql } from "drizzle-orm";
import type { Logged } from "../changelog/audience.ts";
import { changeLog, PROJECT_COLUMNS } from "../changelog/store.ts";
import type { Query } from "../db/database.ts";
import { nameOfUser } from "../identity/interface.ts";
import { isJsonObject, parseJson, textOrNull } from "../json.ts";
import { isAmong } from "../resources/page.ts";
import type { Filters } from "./query-schema.ts";

/** How many entries one read looks through, if no index helps. */
const MOST_SCANNED = 50_000;
/** A Worker has 128 MB, so a read ends early once its payloads add up to this. */
const MOST_CHARACTERS = 2_000_000;
/** Writers' clocks differ, and an entry is stamped before its commit, so times rise only roughly. */
const CLOCK_ALLOWANCE_MS = 600_000;

export interface Row extends Logged {
  sequence: number;
  relatedId: string | null;
  requestId: string;
  actorName: string | null;
  createdAt: number;
}

export interface Search extends Filters {
  /** Entries of these resources, and of what belongs to them. */
  about?: string[];
  /** The one project whose entries the reader can see, or null for none. */
  within?: string | null | undefined;
  /** The one user whose name the reader may know, if it may not know them all. */
  namesOnly?: string | undefined;
}

/** Any of the indexed columns has any of the values. */
type Key = { columns: SQL[]; values: string[] };

const isPattern = (type: string) => type.endsWith("*");

/** The most selective first. */
function keysOf({ about, resource_id, request_id, within, project_id, type }: Search): Key[] {
  const key = (columns: SQL[], values: string | string[] | undefined) =>
    values === undefined ? [] : [{ columns, values: [values].flat() }];
  return [
    ...key([sql`request_id`], request_id),
    ...key([sql`resource_id`], resource_id),
    ...key([sql`resource_id`, sql`related_id`], about),
    ...key(PROJECT_COLUMNS, within === null ? [] : within),
    ...key(PROJECT_COLUMNS, project_id),
    ...key([sql`type`], type?.some(isPattern) ? undefined : type),
  ];
}

/** A `+` keeps SQLite from choosing the column's index over the one that was meant. */
const holds = ({ columns, values }: Key) => or(...columns.map((column) => isAmong(sql`+${column}`, values)));

const isNamed = (name: string, only: string | undefined) =>
  and(only === undefined ? undefined : sql`actor = ${only}`, sql`${nameOfUser(sql`actor`)} = ${name}`);

/** A statement may hold these twice, and D1 binds only 100 values, so each type takes one. */
const otherConditions = ({ type, actor, namesOnly, since, until }: Search) => [
  type?.some(isPattern)
    ? or(
        ...type.map((each) =>
          isPattern(each) ? sql`instr(type, ${each.slice(0, -1)}) = 1` : sql`+type = ${each}`,
        ),
      )
    : undefined,
  actor === undefined ? undefined : or(sql`actor = ${actor}`, isNamed(actor, namesOnly)),
  since === undefined ? undefined : sql`created_at >= ${since}`,
  until === undefined ? undefined : sql`created_at < ${until}`,
];

/** The sequences above `after` and below `before`. */
export interface Stretch {
  after: number;
  before: number;
  descending: boolean;
}

export interface Scan {
  rows: Row[];
  /** What has not been looked at. */
  rest: Stretch;
  isLarge: boolean;
}

function decodeRow(raw: Record<string, unknown>): Row {
  const payload = parseJson(String(raw.payload));
  return {
    sequence: Number(raw.sequence),
    type: String(raw.type),
    resourceId: String(raw.resource_id),
    relatedId: textOrNull(raw.related_id),
    projects: JSON.parse(String(raw.projects)),
    actor: textOrNull(raw.actor),
    actorName: textOrNull(raw.actor_name),
    requestId: String(raw.request_id),
    createdAt: Number(raw.created_at),
    payload: isJsonObject(payload) ? payload : {},
  };
}

export const beyond = (stretch: Stretch, sequence: number): Stretch =>
  stretch.descending ? { ...stretch, before: sequence } : { ...stretch, after: sequence };

export function scan(search: Search, stretch: Stretch, limit: number): Query<Scan> {
  const [key, ...otherKeys] = keysOf(search);
  const reach = key ? Number.POSITIVE_INFINITY : MOST_SCANNED + 1;
  const { descending } = stretch;
  const after = descending ? Math.max(stretch.after, stretch.before - reach) : stretch.after;
  const before = descending ? stretch.before : Math.min(stretch.before, stretch.after + reach);
  const where = and(
    sql`sequence > ${after} and sequence < ${before}`,
    ...otherKeys.map(holds),
    ...otherConditions(search),
  );
  const order = sql.raw(`order by sequence ${descending ? "desc" : "asc"}`);
  const first = (condition: SQL | undefined) =>
    sql`select sequence from ${changeLog} as entry where ${condition} ${order} limit ${limit}`;
  // Each value's entries come in order from its index, so only the first of each need be merged.
  const firstOfEach = (
    column: SQL,
  ) => sql`select found.value from json_each(${JSON.stringify(key?.values)}) as wanted,
    json_each((select json_group_array(sequence) from (${first(and(sql`${column} = wanted.value`, where))}))) as found`;
  const candidates = key ? sql.join(key.columns.map(firstOfEach), sql` union all `) : first(where);
  const sized = sql`select sequence, sum(size) over (${order}) - size as earlier
    from (select sequence, length(payload) as size from ${changeLog} where sequence in (${candidates}) ${order} limit ${limit})`;
  return {
    statement: sql`select *, length(payload) as size, ${nameOfUser(sql`actor`)} as actor_name from ${changeLog}
      where sequence in (select sequence from (${sized}) where earlier < ${MOST_CHARACTERS}) ${order}`,
    decode(raws) {
      const rows = raws.map(decodeRow);
      const isLarge = raws.reduce((sum, raw) => sum + Number(raw.size), 0) >= MOST_CHARACTERS;
      const last = rows.length === limit || isLarge ? rows.at(-1) : undefined;
      return {
        rows,
        isLarge,
        rest: beyond(stretch, last?.sequence ?? (descending ? after + 1 : before - 1)),
      };
    },
  };
}

/** Roughly where the log reaches a time, found by halving. It errs to the side that is named. */
export function sequenceNear(time: number, side: "earlier" | "later"): Query<number> {
  const wanted = time + (side === "earlier" ? -CLOCK_ALLOWANCE_MS : CLOCK_ALLOWANCE_MS);
  const isEarly = sql`(select created_at from ${changeLog} where sequence >= (low + high) / 2 order by sequence limit 1) < ${wanted}`;
  return {
    statement: sql`with recursive halving(low, high) as (
        select (select min(sequence) - 1 from ${changeLog}), (select max(sequence) + 1 from ${changeLog})
        union all select iif(${isEarly}, (low + high) / 2, low), iif(${isEarly}, high, (low + high) / 2)
        from halving where high - low > 1)
      select max(low) as earlier, min(high) as later from halving`,
    decode: ([row]) => Number(row?.[side] ?? 0),
  };
}
