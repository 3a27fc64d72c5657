import ipaddr from "ipaddr.js";

/** False for what is no address, and for one of the other IP version. */
export function isInNetwork(address: string, cidr: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const [parsed, network] = [ipaddr.parse(address), ipaddr.parseCIDR(cidr)];
  return parsed.kind() === network[0].kind() && parsed.match(network);
}

export const isLoopback = (address: string): boolean =>
  isInNetwork(address, "127.0.0.0/8") || isInNetwork(address, "::1/128");

/** One spelling of a BMC's address or URL. Undefined for what many machines share, such as `0.0.0.0`. */
export function bmcHost(text: string): string | undefined {
  const url = text.includes("//") ? text : `https://${ipaddr.IPv6.isValid(text) ? `[${text}]` : text}`;
  const host = URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$/g, "") : "";
  return ["", "0.0.0.0", "::", "localhost"].includes(host) || isLoopback(host) ? undefined : host;
}
