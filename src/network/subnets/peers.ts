/** On a routed network, hosts reach the subnets of the other segments through their own gateway. */
import { cidrCovers, cidrOf } from "../addresses/cidr.ts";
import type { HostRoute, Subnet } from "./store.ts";

/** Peers that are gone, and a gateway that the subnet no longer has. */
interface Stale {
  destinations?: string[];
  nexthop?: string;
}

/** The subnet's routes, without those of `stale`, and with one to each peer that none of them reaches. */
export function withPeerRoutes(subnet: Subnet, siblings: Subnet[], stale: Stale = {}): HostRoute[] {
  if (subnet.segment_id === null) return subnet.host_routes;
  const peers = siblings
    .filter((each) => each.ip_version === subnet.ip_version && each.segment_id !== subnet.segment_id)
    .map((peer) => peer.cidr);
  const isStale = ({ destination, nexthop }: HostRoute) =>
    (stale.destinations?.includes(destination) && nexthop === subnet.gateway_ip) ||
    (nexthop === stale.nexthop && peers.includes(destination));
  const routes = subnet.host_routes.filter((route) => !isStale(route));
  const nexthop = subnet.gateway_ip;
  if (nexthop === null) return routes;
  const unreached = peers.filter(
    (peer) => !routes.some(({ destination }) => cidrCovers(cidrOf(destination), cidrOf(peer))),
  );
  return [...routes, ...unreached.map((destination) => ({ destination, nexthop }))];
}
