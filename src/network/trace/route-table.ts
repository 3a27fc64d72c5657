/** The choice of a route, which machines and routers make alike. */
import { cidrOf } from "../addresses/cidr.ts";
import type { Subnet } from "../subnets/store.ts";
import { covers } from "./filtering.ts";

export interface Route {
  kind: "connected" | "host" | "static" | "default";
  destination: string;
  /** Null if the destination is on the network itself. */
  nextHop: string | null;
  subnet: Subnet;
}

export const connectedRoute = (subnet: Subnet): Route => ({
  kind: "connected",
  destination: subnet.cidr,
  nextHop: null,
  subnet,
});

export function defaultRoutes(subnet: Subnet): Route[] {
  const destination = subnet.ip_version === 4 ? "0.0.0.0/0" : "::/0";
  return subnet.gateway_ip ? [{ kind: "default", destination, nextHop: subnet.gateway_ip, subnet }] : [];
}

/** Those with the longest prefix that holds the address, one for each next hop. A connected one has no equal. */
export function bestRoutes(routes: Route[], address: string): Route[] {
  const lengthOf = (route: Route) => cidrOf(route.destination).prefixLength;
  const matching = routes.filter(({ destination }) => covers(destination, address));
  const longest = Math.max(...matching.map(lengthOf));
  const best = matching.filter((route) => lengthOf(route) === longest);
  const connected = best.find(({ kind }) => kind === "connected");
  if (connected) return [connected];
  return best.filter((route, at) => best.findIndex(({ nextHop }) => nextHop === route.nextHop) === at);
}

export const describeRoute = ({ kind, destination, nextHop }: Route): string =>
  `${kind} route ${destination}${nextHop ? ` via ${nextHop}` : ""}`;
