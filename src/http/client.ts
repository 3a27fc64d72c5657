/** Where a request came from, and the URL that its sender used. No header that a client can forge is believed. */
import type { Env } from "../env.ts";
import { FORWARDED_HEADER } from "./forwarded.ts";

export function describeClient(request: Request, env: Env): { url: URL; address: string | null } {
  const url = new URL(request.url);
  if (!env.RACKWIRE_LOCAL_TOKEN) return { url, address: request.headers.get("CF-Connecting-IP") };

  const [token, forwarded] = request.headers.get(FORWARDED_HEADER)?.split(" ") ?? [];
  if (forwarded && token === env.RACKWIRE_FORWARDING_TOKEN) {
    url.protocol = "https:";
    return { url, address: forwarded };
  }
  // workerd gives the peer as `192.0.2.1:4711` or `[2001:db8::1]:4711`.
  const peer = request.cf?.clientIp;
  return {
    url,
    address: typeof peer === "string" ? peer.replace(/:\d+$/, "").replace(/^\[|\]$/g, "") : null,
  };
}
