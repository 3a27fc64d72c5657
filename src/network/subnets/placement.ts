/** Where a new subnet lies: its prefix, taken from a pool if it names one, its gateway and its pools. */
import { and, eq } from "drizzle-orm";
import { type Cidr, cidrAround, cidrOf, formatCidr } from "../addresses/cidr.ts";
import { bitsOf, formatIp, ipOf } from "../addresses/ip.ts";
import type { Batch, Creation } from "../conventions/definition.ts";
import { badRequest, fault, invalidInput } from "../conventions/errors.ts";
import { visibleTo } from "../conventions/reading.ts";
import { checkLength, cutFrom } from "../subnetpools/prefixes.ts";
import { subnetPoolCollection } from "../subnetpools/rules.ts";
import { claim, type SubnetPool, subnetPools } from "../subnetpools/store.ts";
import {
  checkDhcpCanServe,
  checkGateway,
  checkModes,
  checkOptions,
  checkPools,
  checkVersion,
  defaultPools,
} from "./layout.ts";
import { type Cut, cutsOf, type Subnet } from "./store.ts";

const refusal = (reason: string) => badRequest("subnets", reason);

function checkRequest(row: Subnet): void {
  const hasPool = row.subnetpool_id !== null || row.use_default_subnetpool;
  if (row.cidr && row.prefixlen !== null) throw refusal("cidr and prefixlen must not be supplied together");
  if (row.subnetpool_id !== null && row.use_default_subnetpool) {
    throw refusal("subnetpool_id and use_default_subnetpool cannot both be specified");
  }
  if (!row.cidr && !hasPool) throw refusal("a subnetpool must be specified in the absence of a cidr");
  if (!row.cidr && row.allocation_pools.length > 0)
    throw refusal("allocation_pools allowed only for specific subnet requests.");
  if (row.cidr) checkVersion(row.ip_version, "cidr", row.cidr);
  if (row.gateway_ip !== null) checkVersion(row.ip_version, "gateway_ip", row.gateway_ip);
  checkOptions(row, "new subnet");
}

async function chooseDefaultPools({ session }: Batch, rows: Subnet[]): Promise<void> {
  if (rows.length === 0) return;
  const isDefault = and(eq(subnetPools.table.is_default, 1), visibleTo(session, subnetPoolCollection));
  const defaults = await session.db.get(subnetPools.all(isDefault));
  for (const row of rows) {
    const pool = defaults.find((each) => each.ip_version === row.ip_version);
    if (!pool) throw refusal(`No default subnetpool found for IPv${row.ip_version}`);
    row.subnetpool_id = pool.uuid;
  }
}

function cutFor(row: Subnet, pool: SubnetPool, cuts: Cut[]): Cidr {
  if (pool.ip_version !== row.ip_version) {
    throw refusal(`Cannot allocate IPv${row.ip_version} subnet from IPv${pool.ip_version} subnet pool`);
  }
  const own = cuts.filter((cut) => cut.subnetpool_id === pool.uuid);
  if (row.cidr) return cutFrom(pool, own, row.project_id, cidrOf(row.cidr));
  const length = row.prefixlen ?? pool.default_prefixlen;
  checkLength(pool, length);
  return cutFrom(
    pool,
    own,
    row.project_id,
    row.gateway_ip === null ? length : cidrAround(ipOf(row.gateway_ip), length),
  );
}

function layOut({ row, given }: Creation<Subnet>, cidr: Cidr): void {
  const { version, first } = cidr;
  if (version === 6 && first === 0n) throw invalidInput("IPv6 subnet '::' is not supported");
  if (row.enable_dhcp) checkDhcpCanServe(cidr);
  if (cidr.prefixLength === 0) throw invalidInput("0 is not allowed as CIDR prefix length");
  // As upstream, an IPv6 gateway is the first address only if the request named the prefix.
  const usual = version === 6 && row.cidr ? first : first + 1n;
  if (given.gateway_ip === undefined && usual < 1n << BigInt(bitsOf(version))) {
    row.gateway_ip = formatIp({ version, value: usual });
  }
  row.cidr = formatCidr(cidr);
  if (given.gateway_ip) checkGateway(cidr, given.gateway_ip);
  else if (version === 4 && cidr.prefixLength === 31 && row.gateway_ip !== null) {
    const message = `Gateway IP ${row.gateway_ip} cannot be the network or broadcast IP address ${row.cidr}`;
    throw fault(409, "IpamValueInvalid", message);
  }
  checkModes(row);
  if (row.allocation_pools.length > 0) checkPools(cidr, row.allocation_pools, row.gateway_ip);
  else row.allocation_pools = defaultPools(cidr, row.gateway_ip);
}

export async function place(batch: Batch, items: Creation<Subnet>[]): Promise<void> {
  const rows = items.map(({ row }) => row);
  rows.forEach(checkRequest);
  await chooseDefaultPools(
    batch,
    rows.filter((row) => row.use_default_subnetpool),
  );
  const pools = await batch.reference(
    subnetPoolCollection,
    rows.flatMap((row) => row.subnetpool_id ?? []),
  );
  const cuts = pools.size > 0 ? await batch.session.db.get(cutsOf([...pools.keys()])) : [];
  for (const item of items) {
    const pool = pools.get(item.row.subnetpool_id ?? "");
    layOut(item, pool ? cutFor(item.row, pool, cuts) : cidrOf(item.row.cidr));
    if (pool) cuts.push(item.row);
  }
  batch.unchanged(subnetPoolCollection, [...pools.values()]);
  batch.write(...claim([...pools.values()]));
}
