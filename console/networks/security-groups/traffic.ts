/** A rule's traffic in words, and from what a person types. */
import { parseIpOrCidr } from "../../../src/network/addresses/cidr.ts";
import type { Rule } from "../resources.ts";

export const SERVICES = [
  { name: "SSH", protocol: "tcp", port: 22 },
  { name: "HTTP", protocol: "tcp", port: 80 },
  { name: "HTTPS", protocol: "tcp", port: 443 },
  { name: "DNS", protocol: "udp", port: 53 },
  { name: "RDP", protocol: "tcp", port: 3389 },
  { name: "PostgreSQL", protocol: "tcp", port: 5432 },
  { name: "MySQL", protocol: "tcp", port: 3306 },
];

const PROTOCOL_NAMES = new Map([
  ["1", "ICMP"],
  ["6", "TCP"],
  ["17", "UDP"],
  ["58", "ICMP"],
  ["ipv6-icmp", "ICMP"],
  ["icmpv6", "ICMP"],
]);

export function describeTraffic({ protocol, port_range_min: least, port_range_max: most }: Rule): string {
  if (protocol === null) return "All traffic";
  const name =
    PROTOCOL_NAMES.get(protocol) ?? (/^\d/.test(protocol) ? `Protocol ${protocol}` : protocol.toUpperCase());
  if (least === null) return /^\d/.test(protocol) && !PROTOCOL_NAMES.has(protocol) ? name : `All ${name}`;
  if (name === "ICMP") return `ICMP type ${least}${most === null ? "" : `, code ${most}`}`;
  if (least !== most) return `${name} ${least}–${most}`;
  const service = SERVICES.find((each) => each.port === least && each.protocol === name.toLowerCase());
  return `${name} ${least}${service ? ` (${service.name})` : ""}`;
}

/** `443` or `8000-8080`. Nothing stands for every port. */
export function parsePorts(text: string): [number, number] | [null, null] | undefined {
  if (text.trim() === "") return [null, null];
  const [, first, last = first] = /^\s*(\d+)\s*(?:[-–:]\s*(\d+)\s*)?$/.exec(text) ?? [];
  const [least, most] = [Number(first), Number(last)];
  return least >= 1 && least <= most && most <= 65_535 ? [least, most] : undefined;
}

export const ethertypeOf = (prefix: string): Rule["ethertype"] =>
  parseIpOrCidr(prefix)?.version === 6 ? "IPv6" : "IPv4";
