/** Address scopes, subnet pools and subnets. */
import { sql } from "drizzle-orm";
import { conflict, invalid } from "../../errors.ts";
import { isAmong } from "../../resources/page.ts";
import { addressScopeCollection } from "../address-scopes/rules.ts";
import { cidrOf, cidrsOverlap } from "../addresses/cidr.ts";
import { segments } from "../segments/store.ts";
import { checkBounds, shareAddresses, versionOf } from "../subnetpools/prefixes.ts";
import { subnetPoolCollection } from "../subnetpools/rules.ts";
import { subnetPools } from "../subnetpools/store.ts";
import { checkPools, checkVersion } from "../subnets/layout.ts";
import { subnetCollection } from "../subnets/rules.ts";
import { subnetsOn } from "../subnets/store.ts";
import { oneDefault } from "./claims.ts";
import { defineKind } from "./kind.ts";

export const scopeKind = defineKind(addressScopeCollection);

const scopesOf = (rows: { address_scope_id: string | null }[]) =>
  rows.flatMap((row) => row.address_scope_id ?? []);

export const poolKind = defineKind(subnetPoolCollection, {
  settle(row) {
    if (row.ip_version !== 4 && row.ip_version !== 6) throw invalid("Its ip_version is neither 4 nor 6.");
    if (row.prefixes.length > 0 && versionOf(row.prefixes) !== row.ip_version)
      throw invalid("Its prefixes are not of its ip_version.");
    checkBounds(row);
  },
  claims: [oneDefault(subnetPools, "ip_version")],
  async checker({ db }, rows) {
    const pools = await db.get(subnetPools.all(isAmong(subnetPools.table.address_scope_id, scopesOf(rows))));
    return (row) => {
      const rival = pools.find(
        (pool) =>
          pool.address_scope_id === row.address_scope_id && shareAddresses(pool.prefixes, row.prefixes),
      );
      if (rival) throw conflict(`It overlaps the pool ${rival.uuid} of the same address scope.`);
    };
  },
});

export const subnetKind = defineKind(subnetCollection, {
  // How many name servers and routes a subnet may have is an option of Neutron's, so any number is carried.
  settle(row) {
    if (!row.cidr) throw invalid("It has no cidr.");
    const routed = row.host_routes.flatMap(({ destination, nexthop }) => [destination, nexthop]);
    for (const address of [row.cidr, row.gateway_ip ?? row.cidr, ...row.dns_nameservers, ...routed])
      checkVersion(row.ip_version, "address", address);
    checkPools(cidrOf(row.cidr), row.allocation_pools, row.gateway_ip);
  },
  async checker({ db }, rows, find) {
    const siblings = await db.get(subnetsOn(rows.map((row) => row.network_id)));
    return (row) => {
      if ((find(segments, row.segment_id) ?? row).network_id !== row.network_id)
        throw invalid("Its segment is on another network.");
      const rival = siblings.find(
        (other) => other.network_id === row.network_id && cidrsOverlap(cidrOf(other.cidr), cidrOf(row.cidr)),
      );
      if (rival) throw conflict(`It overlaps the subnet ${rival.uuid} of the same network.`);
      siblings.push(row);
    };
  },
  afterInsert(batch, rows) {
    const pools = rows.flatMap((row) => row.subnetpool_id ?? []);
    batch.write(sql`update ${subnetPools.table} set claims = claims + 1 where ${isAmong(sql`uuid`, pools)}`);
  },
});
