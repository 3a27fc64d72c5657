/** A pool's prefixes as a set of addresses, and the subnets cut from it. */
import { type Cidr, cidrAround, cidrCovers, cidrOf, cidrsOf, formatCidr } from "../addresses/cidr.ts";
import { bitsOf, type IpVersion } from "../addresses/ip.ts";
import { sizeOf, subtract } from "../addresses/ranges.ts";
import { fault } from "../conventions/errors.ts";
import type { Cut } from "../subnets/store.ts";
import type { SubnetPool } from "./store.ts";

export function versionOf(prefixes: string[]): IpVersion {
  const [version, other] = new Set(prefixes.map((prefix) => cidrOf(prefix).version));
  if (!version) throw fault(400, "EmptySubnetPoolPrefixList", "Empty subnet pool prefix list.");
  if (!other) return version;
  throw fault(400, "PrefixVersionMismatch", "Cannot mix IPv4 and IPv6 prefixes in a subnet pool.");
}

function remainder(prefixes: string[], removed: string[]): Cidr[] {
  const version = versionOf(prefixes);
  const holes = removed.map(cidrOf).filter((cidr) => cidr.version === version);
  return cidrsOf(version, subtract(prefixes.map(cidrOf), holes));
}

/** The fewest prefixes for the same addresses, less those removed. */
export const compact = (prefixes: string[], removed: string[] = []): string[] =>
  remainder(prefixes, removed).map(formatCidr);

export const shareAddresses = (some: string[], others: string[]): boolean =>
  some.length > 0 && compact(some).join() !== compact(some, others).join();

export function checkBounds(pool: SubnetPool): void {
  const values = { ...pool, ip_version_max: bitsOf(pool.ip_version) };
  type Name = "min_prefixlen" | "max_prefixlen" | "default_prefixlen" | "ip_version_max";
  const illegal = (name: Name, base: Name) =>
    fault(
      400,
      "IllegalSubnetPoolPrefixBounds",
      `Illegal prefix bounds: ${name}=${values[name]}, ${base}=${values[base]}.`,
    );
  if (pool.min_prefixlen > pool.max_prefixlen) throw illegal("min_prefixlen", "max_prefixlen");
  if (pool.max_prefixlen > values.ip_version_max) throw illegal("max_prefixlen", "ip_version_max");
  if (pool.default_prefixlen < pool.min_prefixlen) throw illegal("default_prefixlen", "min_prefixlen");
  if (pool.default_prefixlen > pool.max_prefixlen) throw illegal("default_prefixlen", "max_prefixlen");
}

export function checkLength(pool: SubnetPool, length: number): void {
  const refusal = `Unable to allocate subnet with prefix length ${length}`;
  if (length > pool.max_prefixlen) {
    const message = `${refusal}, maximum allowed prefix is ${pool.max_prefixlen}.`;
    throw fault(400, "MaxPrefixSubnetAllocationError", message);
  }
  if (length < pool.min_prefixlen) {
    const message = `${refusal}, minimum allowed prefix is ${pool.min_prefixlen}.`;
    throw fault(400, "MinPrefixSubnetAllocationError", message);
  }
}

/** The quota counts addresses for IPv4, and /64s for IPv6. */
function checkQuota(pool: SubnetPool, cuts: Cut[], project: string, length: number): void {
  if (!pool.default_quota) return;
  const own = cuts.filter((cut) => cut.project_id === project);
  const wanted = own.reduce(
    (sum, cut) => sum + sizeOf(cidrOf(cut.cidr)),
    1n << BigInt(bitsOf(pool.ip_version) - length),
  );
  if (wanted > BigInt(pool.default_quota) << (pool.ip_version === 4 ? 0n : 64n)) {
    throw fault(409, "SubnetPoolQuotaExceeded", "Per-project subnet pool prefix quota exceeded.");
  }
}

/** That very network, or one of that length from the smallest free prefix that has room. */
export function cutFrom(pool: SubnetPool, cuts: Cut[], project: string, wanted: Cidr | number): Cidr {
  const length = typeof wanted === "number" ? wanted : wanted.prefixLength;
  checkLength(pool, length);
  checkQuota(pool, cuts, project, length);
  const taken = cuts.map((cut) => cut.cidr);
  const free = pool.prefixes.length === 0 ? [] : remainder(pool.prefixes, taken);
  const failure = (reason: string) =>
    fault(409, "SubnetAllocationError", `Failed to allocate subnet: ${reason}.`);
  if (typeof wanted !== "number") {
    if (free.some((prefix) => cidrCovers(prefix, wanted))) return wanted;
    throw failure("Cannot allocate requested subnet from the available set of prefixes");
  }
  const room = free
    .sort((a, b) => b.prefixLength - a.prefixLength)
    .find((each) => each.prefixLength <= length);
  if (!room) throw failure(`Insufficient prefix space to allocate subnet size /${length}`);
  return cidrAround({ version: room.version, value: room.first }, length);
}
