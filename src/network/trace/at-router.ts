/** A router takes a packet from one network and sends it on to another, or answers it. */
import type { Port } from "../ports/store.ts";
import { covers } from "./filtering.ts";
import { type Ending, type Journey, type Place, subject } from "./journey.ts";
import { describe } from "./packet.ts";
import { bestRoutes, connectedRoute, defaultRoutes, describeRoute, type Route } from "./route-table.ts";
import type { Wiring } from "./sight.ts";
import { translateDestination, translateSource } from "./translating.ts";

const isOn = (port: Port, subnetId: string) => port.fixed_ips.some((ip) => ip.subnet_id === subnetId);

function routesOf({ router, links, gatewayIds, subnets }: Wiring): Route[] {
  const defaultIds = router.enable_default_route_ecmp ? gatewayIds : gatewayIds.slice(0, 1);
  const gateways = links.filter(({ uuid }) => defaultIds.includes(uuid));
  return [
    ...subnets.map(connectedRoute),
    ...router.routes.flatMap(({ destination, nexthop }): Route[] => {
      const subnet = subnets.find(({ cidr }) => covers(cidr, nexthop));
      return subnet ? [{ kind: "static", destination, nextHop: nexthop, subnet }] : [];
    }),
    ...subnets.filter(({ uuid }) => gateways.some((port) => isOn(port, uuid))).flatMap(defaultRoutes),
  ];
}

function checkLink(
  journey: Journey,
  { router, gatewayIds, hasChassis }: Wiring,
  link: Port,
): Ending | undefined {
  const here = subject("router", router);
  if (!link.admin_state_up)
    return journey.end(
      "stopped",
      here,
      `has disabled its port on network ${link.network_id}: admin_state_up is false`,
    );
  if (gatewayIds.includes(link.uuid) && !hasChassis)
    journey.notRunning(here, "has no running gateway chassis to carry its gateway");
  return undefined;
}

/** `network` is where the packet came from, unless it is the router's own. */
export async function route(
  journey: Journey,
  { id, network }: Extract<Place, { at: "router" }>,
): Promise<Place | Ending> {
  const { source, destination, isReply } = journey.packet;
  const wiring = await journey.sight.router(id, [source.address, destination.address]);
  if (!wiring) return journey.end("unknown", subject("router", { uuid: id }), "is one that you cannot see");
  const { router, links, gatewayIds } = wiring;
  const here = subject("router", router);
  if (!router.admin_state_up) return journey.end("stopped", here, "is disabled: its admin_state_up is false");

  const entrances = links.filter((link) => link.network_id === network);
  const entrance = entrances.find((link) => link.admin_state_up) ?? entrances[0];
  const isFromOutside = entrance !== undefined && gatewayIds.includes(entrance.uuid);
  const ending =
    entrance &&
    (checkLink(journey, wiring, entrance) ??
      (isReply ? undefined : translateDestination(journey, wiring, entrance.network_id, isFromOutside)));
  if (ending) return ending;
  journey.untranslate(here);

  const { address } = journey.packet.destination;
  const own = links.find((link) => link.fixed_ips.some((ip) => ip.ip_address === address));
  if (own) {
    if (journey.packet.protocol !== "icmp" || isReply)
      return journey.end("stopped", here, `has ${address} itself, and answers nothing but pings`);
    const ended = journey.end("reaches", here, `answers ${describe(journey.packet)}`);
    return { ...ended, port: gatewayIds.includes(own.uuid) ? undefined : own, back: { at: "router", id } };
  }

  const equals = bestRoutes(routesOf(wiring), address);
  const best = journey.choose(equals);
  const exit = best && links.find((link) => isOn(link, best.subnet.uuid));
  if (!best || !exit) {
    const what = `has no route to ${address}: no interface on its subnet, no static route, and no default route`;
    return journey.end("stopped", here, what);
  }
  if (!wiring.seenSubnetIds.includes(best.subnet.uuid))
    return journey.end("unknown", here, "sends it on to a subnet that you cannot see");
  const among = equals.length > 1 ? `, one of ${equals.length} equal routes` : "";
  journey.pass(here, `sends it on by its ${describeRoute(best)}${among}`);
  const disabled = checkLink(journey, wiring, exit);
  if (disabled) return disabled;
  if (gatewayIds.includes(exit.uuid) && !isReply) translateSource(journey, wiring, exit);
  const from: Place = { at: "router", id, network: exit.network_id };
  return { at: "network", id: exit.network_id, nextHop: best.nextHop ?? address, from };
}
