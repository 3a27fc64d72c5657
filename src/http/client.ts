/** Where a request came from, and the URL that its sender used. No header that a client can forge is believed. */
import ipaddr from "ipaddr.js";
import type { Env } from "../env.ts";
import { FORWARDED_HEADER } from "./forwarded.ts";

interface Client {
  url: URL;
  address: string | null;
}

/** workerd and some proxies give an address as `192.0.2.1:4711` or `[2001:db8::1]:4711`. */
const withoutPort = (text: string) => text.replace(/^\[(.*)\](:\d+)?$/, "$1").replace(/^([^:]*):\d+$/, "$1");

const isAddress = (text: string) => ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);

function isWithin(networks: string, text: string): boolean {
  if (!isAddress(text)) return false;
  const address = ipaddr.process(text);
  return networks
    .split(",")
    .map((network) => ipaddr.parseCIDR(network))
    .some((network) => network[0].kind() === address.kind() && address.match(network));
}

/** Each proxy appends its own peer, so the list is believed from its end, up to the first stranger. */
function behindProxies({ headers }: Request, { url, address }: Client, proxies: string): Client {
  if (!address || !isWithin(proxies, address)) return { url, address };
  const listed = (name: string) => (headers.get(name) ?? "").split(",").map((each) => each.trim());
  const scheme = listed("X-Forwarded-Proto").at(-1)?.toLowerCase();
  if (scheme === "http" || scheme === "https") url.protocol = scheme;
  let client = address;
  for (const hop of listed("X-Forwarded-For").map(withoutPort).reverse()) {
    if (!isAddress(hop) || !isWithin(proxies, client)) break;
    client = hop;
  }
  return { url, address: client };
}

function localPeer(request: Request, url: URL, env: Env): Client {
  const [token, forwarded] = request.headers.get(FORWARDED_HEADER)?.split(" ") ?? [];
  if (forwarded && token === env.RACKWIRE_FORWARDING_TOKEN) {
    url.protocol = "https:";
    return { url, address: forwarded };
  }
  const peer = request.cf?.clientIp;
  return { url, address: typeof peer === "string" ? withoutPort(peer) : null };
}

export function describeClient(request: Request, env: Env): Client {
  const url = new URL(request.url);
  if (!env.RACKWIRE_LOCAL_TOKEN) return { url, address: request.headers.get("CF-Connecting-IP") };
  const peer = localPeer(request, url, env);
  return env.RACKWIRE_TRUSTED_PROXIES ? behindProxies(request, peer, env.RACKWIRE_TRUSTED_PROXIES) : peer;
}
