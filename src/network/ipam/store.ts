/**
 * Who holds which address. Free ranges are the gaps between runs of held addresses: each row knows whether
 * it ends a run, so an index leads straight to the next gap however full the subnet is. The writes mend
 * that mark in SQL and need no earlier read, and a change of pools leaves nothing to rebuild.
 */
import { type SQL, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { guard } from "../../db/change.ts";
import type { Query } from "../../db/database.ts";
import { type IpVersion, ipOf, ipOfKey, keyOf } from "../addresses/ip.ts";
import type { Range } from "../addresses/ranges.ts";
import { type FixedIp, ports } from "../ports/store.ts";
import { subnets } from "../subnets/store.ts";

export const ipAllocations = sqliteTable(
  "ip_allocations",
  {
    subnet_id: text()
      .notNull()
      .references(() => subnets.table.uuid),
    port_id: text()
      .notNull()
      .references(() => ports.table.uuid),
    ip_address: text().notNull(),
    /** The keys of the address and of its two neighbours, since SQL cannot count in 128 bits. */
    address: text().notNull(),
    below: text().notNull(),
    above: text().notNull(),
    ends_run: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.subnet_id, table.address] }),
    index("ip_allocations_gaps").on(table.subnet_id, table.address).where(sql`ends_run = 1`),
    index("ip_allocations_port_id").on(table.port_id),
    index("ip_allocations_ip_address").on(table.ip_address),
  ],
);

export interface Allocation extends FixedIp {
  port_id: string;
}

const keysIn = (rows: string, column: number) =>
  sql`select value ->> 0, value ->> ${sql.raw(String(column))} from json_each(${rows})`;

const listed = (ips: FixedIp[]): SQL =>
  sql`(subnet_id, address) in (${keysIn(JSON.stringify(ips.map((ip) => [ip.subnet_id, keyOf(ipOf(ip.ip_address))])), 1)})`;

/** If a rival has taken one of the addresses, the change is planned again. */
export function hold(allocations: Allocation[]): SQL[] {
  if (allocations.length === 0) return [];
  const rows = allocations.map(({ subnet_id, port_id, ip_address }) => {
    const { version, value } = ipOf(ip_address);
    const [address, below, above] = [0n, -1n, 1n].map((step) => keyOf({ version, value: value + step }));
    return [subnet_id, address, below, above, port_id, ip_address];
  });
  return inSlices(rows).flatMap(({ json, count }) => [
    sql`insert into ${ipAllocations} (subnet_id, address, below, above, port_id, ip_address, ends_run)
      select value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, 0
      from json_each(${json}) where true on conflict do nothing`,
    guard(sql`changes() = ${count}`),
    sql`with added as (select value from json_each(${json}))
      update ${ipAllocations} set ends_run = not exists (select 1 from ${ipAllocations} as next
        where next.subnet_id = ip_allocations.subnet_id and next.address = ip_allocations.above)
      where (subnet_id, address) in (select subnet, address from
        (select value ->> 0 as subnet, value ->> 1 as address from added
          union all select value ->> 0, value ->> 2 from added))`,
  ]);
}

/** Keeps each bound value well under the platform's limit. */
function inSlices(rows: unknown[]): { json: string; count: number }[] {
  return Array.from({ length: Math.ceil(rows.length / 5000) }, (_, at) => {
    const slice = rows.slice(at * 5000, (at + 1) * 5000);
    return { json: JSON.stringify(slice), count: slice.length };
  });
}

export const releaseWhere = (where: SQL): SQL[] => [
  sql`update ${ipAllocations} set ends_run = 1
    where (subnet_id, address) in (select subnet_id, below from ${ipAllocations} where ${where})`,
  sql`delete from ${ipAllocations} where ${where}`,
];

export const release = (ips: FixedIp[]): SQL[] => (ips.length === 0 ? [] : releaseWhere(listed(ips)));

/** Those of the addresses that a port holds. */
export function holdersOf(ips: FixedIp[]): Query<Allocation[]> {
  return {
    statement: sql`select subnet_id, ip_address, port_id from ${ipAllocations} where ${listed(ips)}`,
    decode: (rows) =>
      rows.map((row) => ({
        subnet_id: String(row.subnet_id),
        ip_address: String(row.ip_address),
        port_id: String(row.port_id),
      })),
  };
}

export interface Span extends Range {
  subnetId: string;
  version: IpVersion;
}

/** The first free ranges of each span, in order: all of them, or at least `count`. */
export function freeRanges(spans: Span[], count: number): Query<Span[]> {
  const bounds = spans.map(({ subnetId, version, first, last }) => [
    subnetId,
    keyOf({ version, value: first }),
    keyOf({ version, value: last }),
  ]);
  const starts = sql`select json_group_array(above) from (select span.value ->> 1 as above union all
    select above from (select above from ${ipAllocations} indexed by ip_allocations_gaps
      where subnet_id = span.value ->> 0 and ends_run = 1
        and address >= span.value ->> 1 and address < span.value ->> 2
      order by address limit ${count}))`;
  return {
    statement: sql`select span.key as span, start.value as first,
        (select min(address) from ${ipAllocations}
          where subnet_id = span.value ->> 0 and address >= start.value) as held
      from json_each(${JSON.stringify(bounds)}) as span, json_each((${starts})) as start
      order by 1, 2`,
    decode: (rows) =>
      rows.flatMap((row) => {
        const span = spans[Number(row.span)];
        if (!span || row.first === row.held) return [];
        const held = row.held === null ? undefined : ipOfKey(String(row.held)).value;
        const last = held !== undefined && held <= span.last ? held - 1n : span.last;
        return { ...span, first: ipOfKey(String(row.first)).value, last };
      }),
  };
}
