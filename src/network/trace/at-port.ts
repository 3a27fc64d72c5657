/** A packet leaves a machine through its port, or comes to one. */
import { cidrCovers, cidrOf } from "../addresses/cidr.ts";
import { BAREMETAL } from "../machines/binding.ts";
import { BINDING_FAILED, isExternal } from "../ports/ovn-support.ts";
import { isNetworkDevice, Owner } from "../ports/owners.ts";
import type { Port } from "../ports/store.ts";
import type { Subnet } from "../subnets/store.ts";
import { applyGroups, covers } from "./filtering.ts";
import { type Ending, type Journey, type Place, subject } from "./journey.ts";
import { describe } from "./packet.ts";
import { bestRoutes, connectedRoute, defaultRoutes, describeRoute, type Route } from "./route-table.ts";

const UNSPECIFIED = ["0.0.0.0", "::"];

const holds = (port: Port, address: string) => port.fixed_ips.some((ip) => ip.ip_address === address);

const pairsOf = (port: Port) => port.allowed_address_pairs.flatMap((pair) => pair.ip_address ?? []);

/** A pair of one address is the machine's own. A wider one only lets it forward. */
export const isPairedWithJust = (port: Port, address: string) =>
  pairsOf(port).some((pair) => cidrCovers(cidrOf(address), cidrOf(pair)));

const isPairedWith = (port: Port, address: string) => pairsOf(port).some((pair) => covers(pair, address));

async function checkState(journey: Journey, port: Port): Promise<Ending | undefined> {
  const here = subject("port", port);
  if (port.vnic_type === BAREMETAL && !(await journey.sight.isPhysical(port.network_id)))
    return journey.end("stopped", here, "is for bare metal, but its network has no flat or VLAN segment");
  if (!port.admin_state_up && isExternal(port))
    return journey.end("unknown", here, "is disabled, but on a physical switch, which may still carry it");
  if (!port.admin_state_up) return journey.end("stopped", here, "is disabled: its admin_state_up is false");
  if (port.status !== "ACTIVE") journey.notRunning(here, `is ${port.status}: ${whyDown(journey, port)}`);
  return undefined;
}

function whyDown(journey: Journey, port: Port): string {
  const hasFailed = journey.sight.showsBinding(port) && port.vif_type === BINDING_FAILED;
  if (port.vnic_type === BAREMETAL) {
    return hasFailed
      ? `its network has no segment on the physical network of node ${port.host_id}`
      : "it is not bound to a bare metal node";
  }
  if (hasFailed)
    return `its binding to host ${JSON.stringify(port.host_id)} failed. Check that host's chassis and bridge mappings`;
  return "nothing is plugged into it on a running chassis";
}

async function checkSecurity(journey: Journey, port: Port, direction: "ingress" | "egress") {
  const here = subject("port", port);
  if (!port.port_security_enabled || isNetworkDevice(port.device_owner)) {
    journey.pass(here, "has no port security, so it filters nothing");
    return;
  }
  if (isExternal(port)) {
    journey.pass(here, "is on a physical switch, where security groups do not apply");
    return;
  }
  const { address } = direction === "egress" ? journey.packet.source : journey.packet.destination;
  if (holds(port, address) || isPairedWith(port, address)) return applyGroups(journey, port, direction);
  const what = `drops it by port security: ${address} is neither a fixed address of it nor an allowed address pair`;
  return journey.end("stopped", here, what);
}

/** The routes that DHCP, a router advertisement or a config drive gives a machine. */
const routesOfMachine = (subnets: Subnet[]): Route[] => [
  ...subnets.map(connectedRoute),
  ...subnets.flatMap((subnet) =>
    subnet.host_routes.map(({ destination, nexthop }): Route => {
      return { kind: "host", destination, nextHop: UNSPECIFIED.includes(nexthop) ? null : nexthop, subnet };
    }),
  ),
  ...subnets.flatMap(defaultRoutes),
];

export async function send(journey: Journey, port: Port): Promise<Place | Ending> {
  const { source, destination, isReply } = journey.packet;
  const here = subject("port", port);
  if (!isReply && holds(port, destination.address))
    return { ...journey.end("reaches", here, `has ${destination.address} itself`), port };
  const disabled = await checkState(journey, port);
  if (disabled) return disabled;

  const isSourceIn = ({ cidr }: Subnet) => covers(cidr, source.address);
  const subnets = (await journey.sight.subnetsOf(port.network_id))
    .filter((each) => isSourceIn(each) || port.fixed_ips.some((ip) => ip.subnet_id === each.uuid))
    .sort((a, b) => Number(isSourceIn(b)) - Number(isSourceIn(a)));
  if (port.fixed_ips.some((ip) => !subnets.some(({ uuid }) => uuid === ip.subnet_id)))
    return journey.end("unknown", here, "takes its routes from a subnet that you cannot see");
  const [route] = bestRoutes(routesOfMachine(subnets), destination.address);
  if (!route) {
    const what = `has no route to ${destination.address}: its subnets have no gateway and no host route for it`;
    return journey.end("stopped", here, what);
  }
  journey.pass(here, `sends ${describe(journey.packet)} by its ${describeRoute(route)}`);
  const nextHop = route.nextHop ?? destination.address;
  const from: Place = { at: "receiver", port };
  return (
    (await checkSecurity(journey, port, "egress")) ?? { at: "network", id: port.network_id, nextHop, from }
  );
}

export async function receive(journey: Journey, port: Port): Promise<Ending> {
  const here = subject("port", port);
  if (port.device_owner === Owner.metadata)
    return journey.end("unknown", here, "answers only if a metadata agent runs on the sender's chassis");
  const ending = (await checkState(journey, port)) ?? (await checkSecurity(journey, port, "ingress"));
  if (ending) return { ...ending, port };
  const { address } = journey.packet.destination;
  const isBack = port.uuid === journey.sender.uuid && journey.isSendersAddress(address);
  if (!isBack && !holds(port, address) && !isPairedWithJust(port, address))
    return { ...journey.end("leaves", here, "takes it, and its machine decides what becomes of it"), port };
  const ended = journey.end("reaches", here, `receives ${describe(journey.packet)}`);
  return { ...ended, port, back: { at: "sender", port } };
}
