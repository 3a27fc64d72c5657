import { describe, expect, it } from "vitest";
import { cidrOf } from "../../../../src/network/addresses/cidr.ts";
import { formatIp, ipOf } from "../../../../src/network/addresses/ip.ts";
import { allocate } from "../../../../src/network/ipam/allocator.ts";
import { freeRanges, hold, release } from "../../../../src/network/ipam/store.ts";
import { networks } from "../../../../src/network/networks/store.ts";
import { ports } from "../../../../src/network/ports/store.ts";
import { defaultPools } from "../../../../src/network/subnets/layout.ts";
import { subnets } from "../../../../src/network/subnets/store.ts";
import { useDatabase } from "../../../support/database.ts";

const database = useDatabase();
const NOTHING_PENDING = { held: [], released: [] };

/** A stored subnet, with one port that holds whatever is taken. */
async function subnetOf(text) {
  const uuid = crypto.randomUUID();
  const cidr = cidrOf(text);
  const subnet = subnets.build({
    uuid,
    network_id: uuid,
    ip_version: cidr.version,
    allocation_pools: defaultPools(cidr, null),
  });
  const write = (statements) => statements.length > 0 && database.context().db.batch(statements);
  await write([
    networks.insert(networks.build({ uuid })),
    subnets.insert(subnet),
    ports.insert(ports.build({ uuid, network_id: uuid })),
  ]);
  const at = (offset) => ({
    subnet_id: uuid,
    ip_address: formatIp({ version: cidr.version, value: cidr.first + BigInt(offset) }),
  });
  const take = (ips) => write(hold(ips.map((ip) => ({ ...ip, port_id: uuid }))));
  return { subnet, cidr, at, write, take, offsetOf: (ip) => Number(ipOf(ip.ip_address).value - cidr.first) };
}

const upTo = (count) => Array.from({ length: count }, (_, at) => at);

describe("the allocator", () => {
  it.each([
    ["10.0.0.0/27", 1],
    ["255.255.255.224/27", 2],
    ["2001:db8::ffe0/123", 3],
  ])("agrees with a set of held addresses on %s, with seed %i", async (text, seed) => {
    let state = seed;
    const below = (limit) => {
      state = (state * 48_271) % 2_147_483_647;
      return state % limit;
    };
    const { subnet, cidr, at, write, take, offsetOf } = await subnetOf(text);
    const held = new Set();
    for (let step = 0; step < 50; step++) {
      const [first, gap, last] = [below(8), 9 + below(12), 22 + below(10)];
      const pool = (start, end) => ({ start: at(start).ip_address, end: at(end).ip_address });
      subnet.allocation_pools = [pool(gap + 1, last), pool(first, gap - 1)];
      const dropped = [...held].filter(() => below(5) === 0);
      for (const offset of dropped) held.delete(offset);
      const exact = upTo(32).filter((offset) => !held.has(offset) && below(16) === 0);
      const free = upTo(32).filter(
        (offset) =>
          offset >= first && offset <= last && offset !== gap && !held.has(offset) && !exact.includes(offset),
      );

      const count = below(9);
      const wishes = [...upTo(count).map(() => ({ from: [subnet] })), ...exact.map(at)];
      const released = dropped.map(at);
      const ips = (await allocate(database.context().db, wishes, { held: [], released })).filter(Boolean);
      const chosen = ips.map(offsetOf).filter((offset) => !exact.includes(offset));
      expect(new Set(chosen).size).toBe(Math.min(count, free.length));
      expect(free).toEqual(expect.arrayContaining(chosen));
      await write(release(released));
      await take(ips);
      for (const ip of ips) held.add(offsetOf(ip));

      const ranges = await database.context().db.get(freeRanges([{ ...cidr, subnetId: subnet.uuid }], 32));
      const offsets = ranges.flatMap((range) =>
        upTo(Number(range.last - range.first) + 1).map((each) => Number(range.first - cidr.first) + each),
      );
      expect(offsets).toEqual(upTo(32).filter((offset) => !held.has(offset)));
    }
  });

  it("fails the batch of a rival that chose the same address", async () => {
    const { at, take } = await subnetOf("10.0.0.0/24");
    await take([at(5)]);
    await expect(take([at(4), at(5)])).rejects.toThrow(/guard_holds/);
    await take([at(4)]);
  });

  it("reads as few rows in a nearly full /16, a fragmented one and a /64 as in an empty /24", async () => {
    async function rowsRead(text, offsets) {
      const { subnet, at, take } = await subnetOf(text);
      await take(offsets.map(at));
      let rows = 0;
      const { db } = database.context(async (statements) => {
        const results = await database.d1.batch(statements);
        for (const { meta } of results) rows += meta.rows_read;
        return results;
      });
      const [ip] = await allocate(db, [{ from: [subnet] }], NOTHING_PENDING);
      await db.batch([...hold([{ ...ip, port_id: subnet.uuid }]), ...release([ip])]);
      return rows;
    }
    const empty = await rowsRead("10.0.0.0/24", []);
    const others = [
      await rowsRead(
        "10.0.0.0/16",
        upTo(65_535).filter((offset) => offset !== 40_000),
      ),
      await rowsRead(
        "10.0.0.0/16",
        upTo(10_000).map((offset) => offset * 6),
      ),
      await rowsRead("2001:db8::/64", upTo(5000)),
    ];
    expect(empty).toBeGreaterThan(0);
    expect(Math.max(...others)).toBeLessThan(empty + 30);
  });
});
