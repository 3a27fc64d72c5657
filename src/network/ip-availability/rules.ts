/** How full each network is. IPv6 totals pass 2^53, so they are counted and written as big integers. */
import { and, type SQL, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { cidrOf } from "../addresses/cidr.ts";
import { sizeOf } from "../addresses/ranges.ts";
import { defineCollection, type Session } from "../conventions/definition.ts";
import { toInteger } from "../conventions/scalars.ts";
import { networkCollection } from "../networks/rules.ts";
import { poolRanges } from "../subnets/layout.ts";
import { type Subnet, subnets } from "../subnets/store.ts";
import { availabilities, usageOf } from "./store.ts";

const { table } = subnets;

function countsOf(subnet: Subnet, { held, pooled } = { held: 0n, pooled: 0n }) {
  const size = sizeOf(cidrOf(subnet.cidr));
  const inPools = poolRanges(subnet.allocation_pools).reduce((sum, pool) => sum + sizeOf(pool), 0n);
  return {
    held,
    pooled,
    inPools,
    total: inPools || size,
    usable: subnet.ip_version === 4 && size > 2n ? size - 2n : size,
  };
}

function figuresOf(counts: ReturnType<typeof countsOf>[]) {
  const sum = (name: keyof (typeof counts)[number]) =>
    JSON.rawJSON(String(counts.reduce((all, each) => all + each[name], 0n)));
  return {
    used_ips: sum("held"),
    total_ips: sum("total"),
    ip_availability_details: {
      total_ips_in_subnet: sum("usable"),
      total_ips_in_allocation_pool: sum("inPools"),
      used_ips_in_subnet: sum("held"),
      used_ips_in_allocation_pool: sum("pooled"),
    },
  };
}

/** The `ip_version` filter picks the subnets too. */
function ofWantedVersion({ url }: Session): SQL | undefined {
  const versions = url.searchParams.getAll("ip_version");
  return versions.length > 0 ? isAmong(table.ip_version, versions.map(toInteger)) : undefined;
}

export const availabilityCollection = defineCollection({
  resource: availabilities,
  member: "network_ip_availability",
  plural: "network_ip_availabilities",
  operations: ["list", "show"],
  revisions: false,
  notFound: networkCollection.notFound,
  // Policy alone decides.
  visible: () => undefined,
  filters: {
    ip_version: (_, session) =>
      sql`${availabilities.table.uuid} in (select network_id from ${table} where ${ofWantedVersion(session)})`,
  },

  async show(session, items) {
    const onNetworks = isAmong(
      table.network_id,
      items.map(({ row }) => row.uuid),
    );
    const all = await session.db.get(subnets.all(and(onNetworks, ofWantedVersion(session))));
    const usage = await session.db.get(
      usageOf(
        all.map((each) => ({
          subnetId: each.uuid,
          version: each.ip_version,
          pools: poolRanges(each.allocation_pools),
        })),
      ),
    );
    const counted = all.map((subnet) => ({ subnet, counts: countsOf(subnet, usage.get(subnet.uuid)) }));
    for (const { row, view } of items) {
      const own = counted.filter(({ subnet }) => subnet.network_id === row.uuid);
      view.subnet_ip_availability = own.map(({ subnet, counts }) => ({
        subnet_id: subnet.uuid,
        ip_version: subnet.ip_version,
        cidr: subnet.cidr,
        subnet_name: subnet.name,
        ...figuresOf([counts]),
      }));
      Object.assign(view, figuresOf(own.map(({ counts }) => counts)));
    }
  },
});
