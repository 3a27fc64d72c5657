import { bitsOf, formatIp, type Ip, type IpVersion, keyOf, parseIp } from "./ip.ts";
import { covers, holds, intersects, type Range, sizeOf, union } from "./ranges.ts";

/** A network. Host bits are dropped; `formatCidrAsGiven` is for the few attributes that keep them. */
export interface Cidr extends Range {
  version: IpVersion;
  prefixLength: number;
}

/** The network of this length that holds the address. */
export function cidrAround({ version, value }: Ip, prefixLength: number): Cidr {
  const hostMask = (1n << BigInt(bitsOf(version) - prefixLength)) - 1n;
  return { version, prefixLength, first: value & ~hostMask, last: value | hostMask };
}

function split(text: unknown): { ip: Ip; prefixLength: number } | undefined {
  if (typeof text !== "string") return;
  const [, address, length] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const ip = parseIp(address);
  return ip && Number(length) <= bitsOf(ip.version) ? { ip, prefixLength: Number(length) } : undefined;
}

/** Needs the prefix length. */
export function parseCidr(text: unknown): Cidr | undefined {
  const parts = split(text);
  return parts && cidrAround(parts.ip, parts.prefixLength);
}

/** A bare address is a network of one. */
export function parseIpOrCidr(text: unknown): Cidr | undefined {
  const ip = parseIp(text);
  return ip ? cidrAround(ip, bitsOf(ip.version)) : parseCidr(text);
}

/** For an address or CIDR that was validated before, or comes from the record. */
export function cidrOf(text: string): Cidr {
  const cidr = parseIpOrCidr(text);
  if (!cidr) throw new Error(`Not a CIDR: ${text}`);
  return cidr;
}

export const formatCidr = ({ version, first, prefixLength }: Cidr): string =>
  `${formatIp({ version, value: first })}/${prefixLength}`;

/** Canonical text that keeps the host bits: `2001:DB8::0001/64` gives `2001:db8::1/64`. */
export function formatCidrAsGiven(text: unknown): string | undefined {
  const parts = split(text);
  return parts && `${formatIp(parts.ip)}/${parts.prefixLength}`;
}

export const cidrHolds = (cidr: Cidr, ip: Ip): boolean =>
  cidr.version === ip.version && holds(cidr, ip.value);

export const cidrCovers = (outer: Cidr, inner: Cidr): boolean =>
  outer.version === inner.version && covers(outer, inner);

export const cidrsOverlap = (a: Cidr, b: Cidr): boolean => a.version === b.version && intersects(a, b);

/** The stored form of both ends. Two networks overlap when `a.first <= b.last and b.first <= a.last`. */
export const keysOf = ({ version, first, last }: Range & { version: IpVersion }) => ({
  first: keyOf({ version, value: first }),
  last: keyOf({ version, value: last }),
});

/** The fewest networks that hold exactly these addresses, in order. */
export function cidrsOf(version: IpVersion, ranges: Range[]): Cidr[] {
  const cidrs: Cidr[] = [];
  for (let { first, last } of union(ranges)) {
    while (first <= last) {
      const fitting = sizeOf({ first, last }).toString(2).length - 1;
      const aligned = first === 0n ? fitting : (first & -first).toString(2).length - 1;
      const cidr = cidrAround({ version, value: first }, bitsOf(version) - Math.min(fitting, aligned));
      cidrs.push(cidr);
      first = cidr.last + 1n;
    }
  }
  return cidrs;
}
