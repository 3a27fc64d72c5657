import type { Cidr } from "./cidr.ts";
import type { Ip } from "./ip.ts";

/** The spellings that Neutron takes: six groups, three (Cisco), two (PostgreSQL) or one. */
const SPELLINGS = [
  { pattern: /^[0-9a-f]{1,2}([:-])[0-9a-f]{1,2}(\1[0-9a-f]{1,2}){4}$/, width: 2 },
  { pattern: /^[0-9a-f]{1,4}([:.-])[0-9a-f]{1,4}\1[0-9a-f]{1,4}$/, width: 4 },
  { pattern: /^[0-9a-f]{5,6}[:-][0-9a-f]{5,6}$/, width: 6 },
  { pattern: /^[0-9a-f]{11,12}$/, width: 12 },
];

const withColons = (digits: string) => digits.replace(/(..)(?!$)/g, "$1:");

/** The canonical text, as in `fa:16:3e:00:00:01`. */
export function parseMac(text: unknown): string | undefined {
  if (typeof text !== "string") return;
  const lower = text.toLowerCase();
  const width = SPELLINGS.find(({ pattern }) => pattern.test(lower))?.width;
  if (width === undefined) return;
  const groups = lower.split(/[:.-]/).map((group) => group.padStart(width, "0"));
  return withColons(groups.join(""));
}

/** Keeps the base's first three octets, and its fourth unless that is 00. */
export function randomMac(base: string): string {
  const kept = base.slice(0, base.slice(9, 11) === "00" ? 8 : 11).replaceAll(":", "");
  return withColons((kept + crypto.randomUUID().slice(0, 8)).slice(0, 12));
}

/** The address that a host with this (canonical) MAC gives itself by SLAAC. */
export function eui64(network: Cidr, mac: string): Ip {
  const digits = mac.replaceAll(":", "");
  const identifier = BigInt(`0x${digits.slice(0, 6)}fffe${digits.slice(6)}`) ^ (1n << 57n);
  return { version: 6, value: network.first + identifier };
}

export const isEui64 = ({ version, value }: Ip): boolean =>
  version === 6 && ((value >> 24n) & 0xffffn) === 0xfffen;
