/** What a switch says of itself and its port (IEEE 802.1AB), under upstream's names. */
import type { Tlvs } from "./facts.ts";

export interface Neighbour {
  switch_chassis_id?: string;
  switch_port_id?: string;
  switch_port_description?: string;
  switch_system_name?: string;
  switch_system_description?: string;
  switch_port_untagged_vlan_id?: number;
  switch_port_vlans?: { name: string; id: number }[];
  switch_port_mtu?: number;
}

const octets = (hex: string) => hex.match(/../g) ?? [];
const number = (hex: string) => Number.parseInt(hex.slice(0, 4) || "0", 16);
const text = (hex: string) =>
  new TextDecoder()
    .decode(Uint8Array.from(octets(hex), (octet) => Number.parseInt(octet, 16)))
    .replaceAll("\0", "");

/** An id begins with its subtype, and the chassis and the port number theirs differently. */
function id(hex: string, macSubtype: string, addressSubtype: string): string {
  const [subtype, value] = [hex.slice(0, 2), hex.slice(2)];
  if (subtype === macSubtype) return octets(value).join(":");
  if (subtype !== addressSubtype) return text(value);
  const address = value.slice(2);
  return value.startsWith("01")
    ? octets(address).map(number).join(".")
    : (address.match(/.{4}/g) ?? []).join(":");
}

/** These begin with an organisation's id and its own subtype. */
function organisational(hex: string, { switch_port_vlans = [] }: Neighbour): Neighbour {
  const [kind, value] = [hex.slice(0, 8), hex.slice(8)];
  if (kind === "0080c201") return { switch_port_untagged_vlan_id: number(value) };
  if (kind === "0080c203")
    return { switch_port_vlans: [...switch_port_vlans, { name: text(value.slice(6)), id: number(value) }] };
  return kind === "00120f04" ? { switch_port_mtu: number(value) } : {};
}

const READERS: Record<number, (hex: string, known: Neighbour) => Neighbour> = {
  1: (hex) => ({ switch_chassis_id: id(hex, "04", "05") }),
  2: (hex) => ({ switch_port_id: id(hex, "03", "04") }),
  4: (hex) => ({ switch_port_description: text(hex) }),
  5: (hex) => ({ switch_system_name: text(hex) }),
  6: (hex) => ({ switch_system_description: text(hex) }),
  127: organisational,
};

/** It passes over what it cannot read. */
export function parseLldp(tlvs: Tlvs): Neighbour {
  const known: Neighbour = {};
  for (const [type, hex] of tlvs) {
    if (/^([\da-f]{2})+$/i.test(hex)) Object.assign(known, READERS[type]?.(hex.toLowerCase(), known));
  }
  return known;
}
