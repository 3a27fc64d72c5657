/** The IP protocols that a rule can name. It can give any other by number. */
import { plainValue } from "../../json.ts";
import { fault } from "../conventions/errors.ts";
import { quoted } from "../conventions/scalars.ts";

const NUMBERS = new Map(
  Object.entries({
    ah: 51,
    dccp: 33,
    egp: 8,
    esp: 50,
    gre: 47,
    hopopt: 0,
    icmp: 1,
    igmp: 2,
    ip: 0,
    ipip: 4,
    "ipv6-encap": 41,
    "ipv6-frag": 44,
    "ipv6-icmp": 58,
    icmpv6: 58,
    "ipv6-nonxt": 59,
    "ipv6-opts": 60,
    "ipv6-route": 43,
    ospf: 89,
    pgm: 113,
    rsvp: 46,
    sctp: 132,
    tcp: 6,
    udp: 17,
    udplite: 136,
    vrrp: 112,
  }),
);

export const PROTOCOLS_WITH_PORTS = ["dccp", "sctp", "tcp", "udp", "udplite"];

export const protocolNumber = (protocol: string): number => NUMBERS.get(protocol) ?? Number(protocol);

const isAnyOf = (names: string[]) => (protocol: string) =>
  names.map(protocolNumber).includes(protocolNumber(protocol));

export const hasPorts = isAnyOf(PROTOCOLS_WITH_PORTS);
export const isIcmp = isAnyOf(["icmp", "ipv6-icmp"]);
export const isIpv6Only = isAnyOf([...NUMBERS.keys()].filter((name) => name.startsWith("ipv6-")));

/** A name in lower case, a number as text, or null for any protocol. */
export function toProtocol(given: unknown): string | null {
  const value = plainValue(given);
  if (value === null) return null;
  const text = typeof value === "object" ? "" : String(value).toLowerCase();
  if (text === "any") return null;
  if (NUMBERS.has(text)) return text;
  if (/^\d{1,3}$/.test(text) && Number(text) <= 255) return String(Number(text));
  throw fault(
    400,
    "SecurityGroupRuleInvalidProtocol",
    `Security group rule protocol ${quoted(value).slice(1, -1)} not supported. Only protocol values ` +
      `(None, 'any', '${[...NUMBERS.keys()].join("', '")}') and integer representations [0 to 255] are supported.`,
  );
}
