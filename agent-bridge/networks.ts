/** IP addresses and CIDRs in their strict spellings: ipaddr.js alone would take `10.1` and octal. */
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export type Network = [ipaddr.IPv4 | ipaddr.IPv6, number];

/** A CIDR, or one address. Host bits are an error, since `10.0.0.7/8` allows far more than it seems to. */
export function parseNetwork(text: string): Network | undefined {
  const [, address = "", bits] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const width = { 4: 32, 6: 128 }[isIP(address)];
  const length = Number(bits ?? width);
  if (!width || length > width) return undefined;
  const base = ipaddr.parse(address);
  const number = base.toByteArray().reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  if (number % (1n << BigInt(width - length)) !== 0n) return undefined;
  if (base instanceof ipaddr.IPv6 && base.isIPv4MappedAddress()) return [base.toIPv4Address(), length - 96];
  return [base, length];
}

/** `::ffff:10.0.0.1` reaches `10.0.0.1`, so that is what gets checked and dialled. */
export function plainAddress(address: string): string {
  return ipaddr.process(address).toString();
}

export function contains(networks: readonly Network[], address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  return networks.some(([base, length]) => base.kind() === parsed.kind() && parsed.match(base, length));
}

/** As a URL or a `host:port` spells it. */
export function withBrackets(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host;
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

export function isLoopback(host: string): boolean {
  const address = withoutBrackets(host);
  return address === "localhost" || (isIP(address) !== 0 && ipaddr.process(address).range() === "loopback");
}
