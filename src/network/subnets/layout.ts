/** What must hold within one subnet: its gateway, its pools, and the versions and modes of its settings. */
import { type Cidr, cidrHolds, cidrOf, formatCidr } from "../addresses/cidr.ts";
import { formatIp, type IpVersion, ipOf, isLoopback, isMulticast } from "../addresses/ip.ts";
import { byFirst, covers, firstOverlap, holds, only, type Range, subtract } from "../addresses/ranges.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import type { AllocationPool, Subnet } from "./store.ts";

const MAX_NAMESERVERS = 5;
const MAX_HOST_ROUTES = 20;

const rangeOf = (pool: AllocationPool): Range => ({
  first: ipOf(pool.start).value,
  last: ipOf(pool.end).value,
});
const nameOf = (pool: AllocationPool) => `${pool.start}-${pool.end}`;

export const poolRanges = (pools: AllocationPool[]): Range[] => pools.map(rangeOf).sort(byFirst);

/** Hosts on it make their own address from their MAC. */
export const isAutoAddressed = (subnet: Pick<Subnet, "ipv6_ra_mode" | "ipv6_address_mode">): boolean =>
  [subnet.ipv6_ra_mode, subnet.ipv6_address_mode].some(
    (mode) => mode === "slaac" || mode === "dhcpv6-stateless",
  );

function hostRange({ version, prefixLength, first, last }: Cidr): Range {
  if (first === last || (version === 4 && prefixLength === 31)) return { first, last };
  return { first: first + 1n, last: version === 4 ? last - 1n : last };
}

export function defaultPools(cidr: Cidr, gateway: string | null): AllocationPool[] {
  const text = (value: bigint) => formatIp({ version: cidr.version, value });
  const reserved = gateway === null || cidr.first === cidr.last ? [] : [only(ipOf(gateway).value)];
  return subtract([hostRange(cidr)], reserved).map(({ first, last }) => ({
    start: text(first),
    end: text(last),
  }));
}

export function checkVersion(version: IpVersion, name: string, address: string): void {
  if (cidrOf(address).version !== version) {
    throw invalidInput(`${name} '${address}' does not match the ip_version '${version}'`);
  }
}

export function checkGateway(cidr: Cidr, gateway: string): void {
  const ip = ipOf(gateway);
  if (cidr.version === 4 && cidrHolds(cidr, ip) && (ip.value === cidr.first || ip.value === cidr.last)) {
    throw invalidInput("Gateway is not valid on subnet");
  }
}

export function checkPools(cidr: Cidr, pools: AllocationPool[], gateway: string | null): void {
  const ranges = pools.map((pool) => ({ ...rangeOf(pool), name: nameOf(pool) }));
  for (const pool of pools) {
    const [start, end] = [ipOf(pool.start), ipOf(pool.end)];
    if (start.version !== cidr.version || end.version !== cidr.version || start.value > end.value) {
      throw fault(400, "InvalidAllocationPool", `The allocation pool ${nameOf(pool)} is not valid.`);
    }
    if (!covers(hostRange(cidr), rangeOf(pool))) {
      const message = `The allocation pool ${nameOf(pool)} spans beyond the subnet cidr ${formatCidr(cidr)}.`;
      throw fault(400, "OutOfBoundsAllocationPool", message);
    }
  }
  const overlap = firstOverlap(ranges);
  if (overlap) {
    const message = `Found overlapping allocation pools: ${overlap[0].name} ${overlap[1].name} for subnet ${formatCidr(cidr)}.`;
    throw fault(409, "OverlappingAllocationPools", message);
  }
  const clash = gateway === null ? undefined : ranges.find((range) => holds(range, ipOf(gateway).value));
  if (clash) {
    const message = `Gateway ip ${gateway} conflicts with allocation pool ${clash.name}.`;
    throw fault(409, "GatewayConflictWithAllocationPools", message);
  }
}

export function checkDhcpCanServe({ version, prefixLength, first, last }: Cidr): void {
  const isAll = (test: typeof isLoopback) => [first, last].every((value) => test({ version, value }));
  if (prefixLength > (version === 4 ? 30 : 126)) {
    throw invalidInput("Subnet has a prefix length that is incompatible with DHCP service enabled");
  }
  if (isAll(isMulticast)) throw invalidInput("Multicast IP subnet is not supported if enable_dhcp is True");
  if (isAll(isLoopback)) throw invalidInput("Loopback IP subnet is not supported if enable_dhcp is True");
  if (version === 4 && first === 0n) {
    throw invalidInput("First IP '0.0.0.0' of network is not supported if enable_dhcp is True.");
  }
}

/** What DHCP tells the hosts. `name` is how messages call the subnet. */
export function checkOptions(subnet: Subnet, name: string): void {
  const exhausted = (type: string, what: string, limit: number) =>
    fault(
      400,
      type,
      `Unable to complete operation for ${name}. The number of ${what} exceeds the limit ${limit}.`,
    );
  if (subnet.dns_nameservers.length > MAX_NAMESERVERS) {
    throw exhausted("DNSNameServersExhausted", "DNS nameservers", MAX_NAMESERVERS);
  }
  for (const server of subnet.dns_nameservers) checkVersion(subnet.ip_version, "dns_nameserver", server);
  if (subnet.host_routes.length > MAX_HOST_ROUTES) {
    throw exhausted("HostRoutesExhausted", "host routes", MAX_HOST_ROUTES);
  }
  for (const route of subnet.host_routes) {
    checkVersion(subnet.ip_version, "nexthop", route.nexthop);
    checkVersion(subnet.ip_version, "destination", route.destination);
  }
}

export function checkModes(subnet: Subnet): void {
  const { ipv6_ra_mode: ra, ipv6_address_mode: address } = subnet;
  if (!ra && !address) return;
  if (subnet.ip_version === 4) {
    throw invalidInput(`${ra ? "ipv6_ra_mode" : "ipv6_address_mode"} is not valid when ip_version is 4`);
  }
  if (!subnet.enable_dhcp) {
    throw invalidInput("ipv6_ra_mode or ipv6_address_mode cannot be set when enable_dhcp is set to False");
  }
  if (ra && address && ra !== address) {
    throw invalidInput(
      `ipv6_ra_mode set to '${ra}' with ipv6_address_mode set to '${address}' is not valid. If both attributes are set, they must be the same value`,
    );
  }
  if (isAutoAddressed(subnet) && cidrOf(subnet.cidr).prefixLength !== 64) {
    throw invalidInput(
      `Invalid CIDR ${subnet.cidr} for IPv6 address mode. OpenStack uses the EUI-64 address format, which requires the prefix to be /64`,
    );
  }
}
