/** A floating IP's port forwardings are load balancers with one member, on its router and the switches behind. */
import type { Share, WantedRow } from "../../../bridges/protocol/ovn.ts";
import { neutronName, routerOf, switchOf, type Texts, texts } from "./names.ts";

export type Forwarding = [protocol: string, outside: string, address: string, inside: string];

export interface Forwarder {
  uuid: string;
  revision: number;
  floating_ip_address: string;
  forwardings: Forwarding[];
  /** Those of the router's interfaces. */
  networks: string[];
}

/** The only ones that OVN balances. */
const PROTOCOLS = ["tcp", "udp", "sctp"];

/** Upstream gives each port of a range a balancer of its own. Past this many, they share one. */
const MOST_SEPARATE_PORTS = 256;

function boundsOf(range: string): { first: number; count: number } {
  const [first = 0, last = 0] = range.split(":").map(Number);
  return { first, count: last - first + 1 };
}

function balancersOf({ uuid, floating_ip_address, forwardings }: Forwarder) {
  const balancers = new Map<string, { protocol: string; vips: Texts; isOfRange: boolean }>();
  const counts = forwardings.map(([, outside]) => boundsOf(outside).count).filter((count) => count > 1);
  const isSeparate = counts.reduce((sum, count) => sum + count, 0) <= MOST_SEPARATE_PORTS;
  for (const [protocol, outside, address, inside] of forwardings) {
    if (!PROTOCOLS.includes(protocol)) continue;
    const [from, to] = [boundsOf(outside), boundsOf(inside)];
    const isOfRange = isSeparate && from.count > 1;
    for (let step = 0; step < from.count; step++) {
      const port = from.first + step;
      const name = `pf-floatingip-${uuid}-${protocol}${isOfRange ? `-${port}` : ""}`;
      const balancer = balancers.get(name) ?? { protocol, vips: {}, isOfRange };
      balancer.vips[`${floating_ip_address}:${port}`] = `${address}:${to.first + (step % to.count)}`;
      balancers.set(name, balancer);
    }
  }
  return [...balancers];
}

export function forwardingsOf(floating: Forwarder, router: string): { rows: WantedRow[]; shares: Share[] } {
  const balancers = balancersOf(floating);
  const references = balancers.map(([key]) => ({ table: "Load_Balancer", key }));
  const holders = references.length > 0 ? [routerOf(router), ...floating.networks.map(switchOf)] : [];
  return {
    rows: balancers.map(([name, { protocol, vips, isOfRange }]) => ({
      table: "Load_Balancer",
      columns: {
        name,
        protocol,
        vips,
        external_ids: texts({
          "neutron:device_owner": "port_forwarding_plugin",
          "neutron:fip_id": floating.uuid,
          "neutron:router_name": neutronName(router),
          "neutron:revision_number": isOfRange ? null : floating.revision,
        }),
      },
    })),
    shares: holders.map((holder) => ({ ...holder, column: "load_balancer", references })),
  };
}
