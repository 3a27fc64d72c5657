/** IP addresses as numbers. Parsing is strict: no short forms, octal, zones or spaces. */
export type IpVersion = 4 | 6;

export interface Ip {
  version: IpVersion;
  value: bigint;
}

export const bitsOf = (version: IpVersion): number => (version === 4 ? 32 : 128);

const OCTET = /^(0|[1-9]\d{0,2})$/;
const GROUP = /^[0-9a-f]{1,4}$/i;

function parseV4(text: string): bigint | undefined {
  const octets = text.split(".");
  if (octets.length !== 4 || !octets.every((octet) => OCTET.test(octet) && Number(octet) < 256)) return;
  return BigInt(octets.reduce((value, octet) => value * 256 + Number(octet), 0));
}

function parseV6(text: string): bigint | undefined {
  const tailAt = text.lastIndexOf(":") + 1;
  if (text.includes(".")) {
    const tail = parseV4(text.slice(tailAt));
    if (tail === undefined) return;
    return parseV6(`${text.slice(0, tailAt)}${(tail >> 16n).toString(16)}:${(tail & 0xffffn).toString(16)}`);
  }
  const [head = [], tail, ...more] = text.split("::").map((half) => (half === "" ? [] : half.split(":")));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (more.length > 0 || (tail ? missing < 1 : missing !== 0)) return;
  const groups = [...head, ...Array.from({ length: missing }, () => "0"), ...(tail ?? [])];
  if (!groups.every((group) => GROUP.test(group))) return;
  return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
}

export function parseIp(text: unknown): Ip | undefined {
  if (typeof text !== "string" || text.length > 45) return;
  const version = text.includes(":") ? 6 : 4;
  const value = version === 6 ? parseV6(text) : parseV4(text);
  return value === undefined ? undefined : { version, value };
}

/** For text that was validated before, or comes from the record. */
export function ipOf(text: string): Ip {
  const ip = parseIp(text);
  if (!ip) throw new Error(`Not an IP address: ${text}`);
  return ip;
}

function formatV4(value: bigint): string {
  const number = Number(value & 0xffffffffn);
  return [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join(".");
}

/** As `inet_ntop` writes it, which is what Neutron shows. */
export function formatIp({ version, value }: Ip): string {
  if (version === 4) return formatV4(value);
  if (value >> 32n === 0xffffn) return `::ffff:${formatV4(value)}`;
  if (value >> 32n === 0n && value > 0xffffn) return `::${formatV4(value)}`;
  const groups = Array.from({ length: 8 }, (_, at) =>
    ((value >> BigInt(112 - 16 * at)) & 0xffffn).toString(16),
  );
  let longest = { end: 0, length: 1 };
  let length = 0;
  for (const [at, group] of groups.entries()) {
    length = group === "0" ? length + 1 : 0;
    if (length > longest.length) longest = { end: at + 1, length };
  }
  if (longest.length === 1) return groups.join(":");
  return `${groups.slice(0, longest.end - longest.length).join(":")}::${groups.slice(longest.end).join(":")}`;
}

/**
 * The stored form: the version, then fixed-width hex. Keys sort as the addresses do, so SQL can check
 * ranges with `between`, and a range of one version never holds a key of the other.
 *
 * @example keyOf(ipOf("10.0.0.1")) === "40a000001"
 */
export const keyOf = ({ version, value }: Ip): string =>
  `${version}${value.toString(16).padStart(bitsOf(version) / 4, "0")}`;

export const ipOfKey = (key: string): Ip => ({
  version: key.startsWith("4") ? 4 : 6,
  value: BigInt(`0x${key.slice(1)}`),
});

export const isMulticast = ({ version, value }: Ip): boolean =>
  version === 4 ? value >> 28n === 0xen : value >> 120n === 0xffn;

export const isLoopback = ({ version, value }: Ip): boolean =>
  version === 4 ? value >> 24n === 127n : value === 1n;
