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

/** The longest prefix that holds the address, and among equals the first. */
export function bestRoute(routes: Route[], address: string): Route | undefined {
  const lengthOf = (route: Route) => cidrOf(route.destination).prefixLength;
  return routes
    .filter(({ destination }) => covers(destination, address))
    .sort((a, b) => lengthOf(b) - lengthOf(a))[0];
}

export const describeRoute = ({ kind, destination, nextHop }: Route): string =>
  `${kind} route ${destination}${nextHop ? ` via ${nextHop}` : ""}`;
