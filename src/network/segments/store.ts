import { type SQL, sql } from "drizzle-orm";
import {
  integer as integerColumn,
  primaryKey,
  sqliteTable,
  text as textColumn,
} from "drizzle-orm/sqlite-core";
import * as v from "valibot";
import type { Query } from "../../db/database.ts";
import { optionalInteger, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { identified, searchable } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { parentNetwork } from "../networks/store.ts";

const fixed = { only: "create", ...searchable } as const;

export const segments = new Resource({
  table: "network_segments",
  key: "uuid",
  fields: {
    ...identified,
    network_id: parentNetwork,
    name: optionalText({ input: v.nullable(is.name), ...searchable }),
    description: optionalText({ input: is.string(), filterable: true }),
    network_type: text({ input: is.string(32), required: true, ...fixed }),
    physical_network: optionalText({ input: v.nullable(is.string(64)), ...fixed }),
    segmentation_id: optionalInteger({ input: v.nullable(is.integer()), ...fixed }),
    /** The type and the physical network: the space in which its id is unique. */
    pool: text({ internal: true }),
  },
  uniqueTogether: [["pool", "segmentation_id"]],
});

export type Segment = RowOf<typeof segments>;
export type Placement = Pick<Segment, "network_type" | "physical_network" | "segmentation_id">;

export const poolOf = (of: Omit<Placement, "segmentation_id">): string =>
  `${of.network_type}:${of.physical_network ?? ""}`;

/**
 * Free ids, among them every one that follows a taken id. So each run of free ids in a range starts at one of
 * these or at the range's own start, and finding one takes no search.
 */
export const openingTable = sqliteTable(
  "network_segment_openings",
  { pool: textColumn().notNull(), first: integerColumn().notNull() },
  (table) => [primaryKey({ columns: [table.pool, table.first] })],
);

const listed = (placements: Placement[]) =>
  sql`(select value ->> 0 as pool, value ->> 1 as tag
    from json_each(${JSON.stringify(placements.map((each) => [poolOf(each), each.segmentation_id]))}))`;

const isTaken = (pool: SQL, id: SQL) =>
  sql`exists (select 1 from ${segments.table} as taken where taken.pool = ${pool} and taken.segmentation_id is ${id})`;

export const takenAmong = (placements: Placement[]): SQL =>
  sql`select pool, tag from ${listed(placements)} as wanted where ${isTaken(sql`wanted.pool`, sql`wanted.tag`)}`;

/** Follows any write that takes or frees these ids. */
export const mendOpenings = (placements: Placement[]): SQL[] => [
  sql`delete from ${openingTable} where (pool, first) in (${takenAmong(placements)})`,
  sql`insert or ignore into ${openingTable} (pool, first)
    select pool, tag + step.value from ${listed(placements)} as near, json_each('[0,1]') as step
    where tag is not null and not ${isTaken(sql`near.pool`, sql`near.tag + step.value`)}`,
];

export interface Interval {
  pool: string;
  first: number;
  last: number;
}

/** The first few runs of free ids in each interval. Runs may overlap. */
export const freeRuns = (intervals: Interval[], few: number): Query<Interval[]> => ({
  statement: sql`with span as (select value ->> 'pool' as pool, value ->> 'first' as low, value ->> 'last' as high
      from json_each(${JSON.stringify(intervals)}))
    select span.pool, start.value as first, ifnull((select min(segmentation_id) - 1 from ${segments.table} as taken
      where taken.pool = span.pool and segmentation_id between start.value and high), high) as last
    from span, json_each((select json_insert(json_group_array(first), '$[#]', low) from (select first from ${openingTable} as opening
      where opening.pool = span.pool and first between low and high order by first limit ${few}))) as start
    order by first`,
  decode: (rows) =>
    rows.map((row) => ({ pool: String(row.pool), first: Number(row.first), last: Number(row.last) })),
});
