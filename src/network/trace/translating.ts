/** What a router's floating IPs, port forwardings and SNAT do to a request. */
import type { Port } from "../ports/store.ts";
import { covers } from "./filtering.ts";
import { type Ending, type Journey, subject } from "./journey.ts";
import { describeEnd, versionOf } from "./packet.ts";
import type { Wiring } from "./sight.ts";

function boundsOf(range: string | null): [number, number] {
  const [first = 0, last = 0] = (range ?? "").split(":").map(Number);
  return [first, last];
}

/** `network` is where the request came from. Gives nothing if it goes on. */
export function translateDestination(
  journey: Journey,
  wiring: Wiring,
  network: string,
  isFromOutside: boolean,
): Ending | undefined {
  const { protocol, destination } = journey.packet;
  const floatingIp = wiring.floating.find((each) => each.floating_ip_address === destination.address);
  if (!floatingIp) return;
  if (floatingIp.fixed_ip_address) {
    // From inside, it first goes out through the gateway and comes back.
    if (!isFromOutside) return;
    journey.translate(wiring.router.uuid, {
      destination: { ...destination, address: floatingIp.fixed_ip_address },
    });
    journey.pass(
      subject("floatingip", floatingIp),
      `changes the destination to ${floatingIp.fixed_ip_address}`,
    );
    return;
  }

  const forwarding = wiring.forwardings.find((each) => {
    const [first, last] = boundsOf(each.external_port_range);
    const isInRange = first <= destination.port && destination.port <= last;
    return each.floatingip_id === floatingIp.uuid && each.protocol === protocol && isInRange;
  });
  if (!forwarding) {
    const what = `has no port forwarding for ${protocol} to ${describeEnd(destination)}`;
    return journey.end("stopped", subject("floatingip", floatingIp), what);
  }
  const [first, last] = boundsOf(forwarding.internal_port_range);
  const offset = first === last ? 0 : destination.port - boundsOf(forwarding.external_port_range)[0];
  const inside = { address: forwarding.internal_ip_address, port: first + offset };
  // OVN applies a forwarding on each of the router's own networks too, before the packet gets to the router.
  journey.translate(isFromOutside ? wiring.router.uuid : network, { destination: inside });
  journey.pass(subject("port_forwarding", forwarding), `changes the destination to ${describeEnd(inside)}`);
  return;
}

function isInside({ subnets, links, gatewayIds }: Wiring, address: string): boolean {
  const inside = links.filter(({ uuid }) => !gatewayIds.includes(uuid)).map((link) => link.network_id);
  return subnets.some(({ network_id, cidr }) => inside.includes(network_id) && covers(cidr, address));
}

export function translateSource(journey: Journey, wiring: Wiring, gateway: Port): void {
  const { router, floating } = wiring;
  const { source } = journey.packet;
  const floatingIp = floating.find(
    (each) => each.fixed_ip_address === source.address && each.floating_network_id === gateway.network_id,
  );
  const shared = gateway.fixed_ips.find((ip) => !ip.ip_address.includes(":"))?.ip_address;
  const isMasked =
    router.enable_snat &&
    versionOf(journey.packet) === 4 &&
    (journey.sight.hasIndirectSnat || isInside(wiring, source.address));
  const address = floatingIp?.floating_ip_address ?? (isMasked ? shared : undefined);
  if (!address) {
    journey.pass(
      subject("router", router),
      `keeps the source ${source.address}, so the outside needs a route back`,
    );
    return;
  }
  journey.translate(router.uuid, { source: { ...source, address } });
  if (floatingIp) journey.pass(subject("floatingip", floatingIp), `changes the source to ${address}`);
  else journey.pass(subject("router", router), `changes the source to ${address} by SNAT`);
}
