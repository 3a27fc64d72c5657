/** How full subnets are. IPv6 pools pass 2^53, so sizes are big integers. */
import { ipOf } from "../../src/network/addresses/ip.ts";
import { holds, sizeOf } from "../../src/network/addresses/ranges.ts";
import type { Subnet } from "./resources.ts";

export interface Use {
  used: number;
  size: bigint;
}

/** Above this, a size is only said as a power of two. */
const COUNTABLE = 2n ** 24n;

const poolsOf = ({ allocation_pools }: Subnet) =>
  allocation_pools.map(({ start, end }) => ({ first: ipOf(start).value, last: ipOf(end).value }));

const capacityOf = (subnet: Subnet) => poolsOf(subnet).reduce((sum, pool) => sum + sizeOf(pool), 0n);

/** An address outside the pools, such as the gateway's, takes nothing from what can be given out. */
export function countPooled(subnet: Subnet, addresses: string[]): number {
  const pools = poolsOf(subnet);
  return addresses.filter((address) => pools.some((pool) => holds(pool, ipOf(address).value))).length;
}

/** Only IPv4 runs out, so IPv6 subnets count only where there is no other. */
export function totalUse(subnets: Subnet[], held: (subnet: Subnet) => number): Use {
  const scarce = subnets.filter((subnet) => subnet.ip_version === 4);
  const counted = scarce.length > 0 ? scarce : subnets;
  return {
    used: counted.reduce((sum, subnet) => sum + held(subnet), 0),
    size: counted.reduce((sum, subnet) => sum + capacityOf(subnet), 0n),
  };
}

export const shareOf = ({ used, size }: Use): number => (size === 0n ? 0 : Math.min(1, used / Number(size)));

export function describeUse({ used, size }: Use): string {
  const power = String(Math.round(Math.log2(Number(size)))).replace(/\d/g, (digit) =>
    "⁰¹²³⁴⁵⁶⁷⁸⁹".charAt(Number(digit)),
  );
  return `${used.toLocaleString()} of ${size > COUNTABLE ? `2${power}` : size.toLocaleString()}`;
}
