/** Chooses addresses, for any number of ports, with one read. */
import type { Database } from "../../db/database.ts";
import { formatIp, ipOf } from "../addresses/ip.ts";
import { holds, sizeOf } from "../addresses/ranges.ts";
import { fault } from "../conventions/errors.ts";
import type { FixedIp } from "../ports/store.ts";
import { poolRanges } from "../subnets/layout.ts";
import type { Subnet } from "../subnets/store.ts";
import { freeRanges, holdersOf, type Span } from "./store.ts";

export type Source = Pick<Subnet, "uuid" | "ip_version" | "allocation_pools">;

/** That very address, or any from the first of the subnets that has one. */
export type Wish = FixedIp | { from: [Source, ...Source[]]; lowest?: boolean };

/** How far into a pool the search may start. It keeps IPv6 addresses short. */
const WINDOW = 65_536n;

const nameOf = (ip: FixedIp) => `${ip.subnet_id} ${ip.ip_address}`;

/** A random start keeps rivals apart, and makes it unlikely that a released address is reused at once. */
function spansOf(source: Source, lowest: boolean): Span[] {
  return poolRanges(source.allocation_pools).flatMap((pool) => {
    const reach = lowest ? 1 : Number(sizeOf(pool) < WINDOW ? sizeOf(pool) : WINDOW);
    const start = pool.first + BigInt(Math.floor(Math.random() * reach));
    const span = { ...pool, subnetId: source.uuid, version: source.ip_version };
    return start === pool.first
      ? span
      : [
          { ...span, first: start },
          { ...span, last: start - 1n },
        ];
  });
}

function* addressesIn(source: Source, free: Span[], released: FixedIp[]): Generator<FixedIp, undefined> {
  for (const { subnetId, version, first, last } of free) {
    if (subnetId !== source.uuid) continue;
    for (let value = first; value <= last; value++) {
      yield { subnet_id: subnetId, ip_address: formatIp({ version, value }) };
    }
  }
  const pools = poolRanges(source.allocation_pools);
  for (const ip of released) {
    if (ip.subnet_id === source.uuid && pools.some((pool) => holds(pool, ipOf(ip.ip_address).value)))
      yield ip;
  }
}

/** What the same change has planned already, which the record does not show yet. */
export interface Pending {
  held: FixedIp[];
  released: FixedIp[];
}

/** An address for each wish, in order. Where none is left, undefined. */
export async function allocate(
  db: Database,
  wishes: Wish[],
  pending: Pending,
): Promise<(FixedIp | undefined)[]> {
  if (wishes.length === 0) return [];
  const exact = wishes.filter((wish) => "ip_address" in wish);
  const open = wishes.filter((wish) => "from" in wish);
  const sources = new Map(open.flatMap((wish) => wish.from).map((source) => [source.uuid, source]));
  const fromLowest = new Set(open.flatMap((wish) => (wish.lowest ? wish.from.map(({ uuid }) => uuid) : [])));
  const spans = [...sources.values()].flatMap((source) => spansOf(source, fromLowest.has(source.uuid)));
  const ranges = freeRanges(spans, wishes.length + pending.held.length);
  const [free, held = []] = await (exact.length > 0 ? db.read(ranges, holdersOf(exact)) : db.read(ranges));

  const taken = new Set(held.map(nameOf));
  for (const ip of pending.released) taken.delete(nameOf(ip));
  for (const ip of pending.held) taken.add(nameOf(ip));
  for (const ip of exact) {
    if (taken.has(nameOf(ip))) {
      const message = `IP address ${ip.ip_address} already allocated in subnet ${ip.subnet_id}`;
      throw fault(409, "IpAddressAlreadyAllocated", message);
    }
    taken.add(nameOf(ip));
  }

  const supplies = new Map(
    [...sources].map(([id, source]) => [id, addressesIn(source, free, pending.released)]),
  );
  return wishes.map((wish) => {
    if ("ip_address" in wish) return wish;
    for (const { uuid } of wish.from) {
      const supply = supplies.get(uuid);
      // Not `for of`, which would close the supply on leaving.
      for (let ip = supply?.next().value; ip; ip = supply?.next().value)
        if (!taken.has(nameOf(ip))) return ip;
    }
    return undefined;
  });
}
