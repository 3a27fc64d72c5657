/** What is joined to what: a forest from the external networks down, and the links that a forest cannot hold. */

import { isNetworkDevice, isRouterInterface } from "../../../src/network/ports/owners.ts";
import { collator } from "../../parts/text.ts";
import {
  addressesOf,
  grouped,
  type Network,
  nameOf,
  outsideAddressesOf,
  type PortBrief,
  type Router,
  type Subnet,
} from "../resources.ts";

export type Kind = "external" | "router" | "network" | "port" | "more";

export interface Vertex {
  /** For `more`, that of the network whose other ports it stands for. */
  id: string;
  kind: Kind;
  name: string;
  addresses: string[];
  /** What is amiss with it, in a word. */
  trouble?: string | undefined;
  children: Vertex[];
}

export interface Graph {
  roots: Vertex[];
  /** A router's further gateways, and a network's further routers. */
  crossLinks: { router: Vertex; network: Vertex }[];
}

export interface Site {
  networks: Network[];
  subnets: Subnet[];
  routers: Router[];
  ports: PortBrief[];
}

const MOST_PORTS = 4;

const sorted = (vertices: Iterable<Vertex>) => [...vertices].sort((a, b) => collator.compare(a.name, b.name));

export const keyOf = ({ kind, id }: Vertex): string => `${kind}/${id}`;

const portVertex = (port: PortBrief): Vertex => ({
  id: port.id,
  kind: "port",
  name: nameOf(port),
  addresses: addressesOf(port),
  trouble: port.status === "DOWN" ? "down" : undefined,
  children: [],
});

export function graphOf({ networks, subnets, routers, ports }: Site): Graph {
  const subnetsOn = grouped(subnets, (subnet) => subnet.network_id);
  const interfaces = ports.filter((port) => isRouterInterface(port.device_owner));
  const interfacesOf = grouped(interfaces, (port) => port.device_id);
  const ends = ports.filter((port) => !isNetworkDevice(port.device_owner));
  const endsOn = grouped(ends, (port) => port.network_id);

  const vertex = (of: Network | Router, kind: Kind, addresses: string[]): Vertex => ({
    id: of.id,
    kind,
    name: nameOf(of),
    addresses,
    trouble: of.admin_state_up ? undefined : "disabled",
    children: [],
  });
  const networkVertices = new Map(
    networks.map((network) => {
      const cidrs = subnetsOn(network.id).map((subnet) => subnet.cidr);
      return [network.id, vertex(network, network["router:external"] ? "external" : "network", cidrs)];
    }),
  );
  const found = (links: { network_id: string }[]) =>
    sorted(new Set(links.flatMap((link) => networkVertices.get(link.network_id) ?? [])));

  const placed = new Set<Vertex>();
  const adopt = (parent: Vertex, child: Vertex) => {
    parent.children.push(child);
    placed.add(child);
  };
  const crossLinks: Graph["crossLinks"] = [];
  const routerVertices = routers
    .toSorted((a, b) => collator.compare(a.name, b.name))
    .map((each) => {
      const router = vertex(each, "router", outsideAddressesOf(each));
      const [uplink, ...otherUplinks] = found(each.external_gateways).filter(
        ({ kind }) => kind === "external",
      );
      if (uplink) adopt(uplink, router);
      for (const network of otherUplinks) crossLinks.push({ router, network });
      for (const network of found(interfacesOf(each.id))) {
        if (network.kind === "network" && !placed.has(network)) adopt(router, network);
        else crossLinks.push({ router, network });
      }
      return router;
    });
  for (const network of networkVertices.values())
    network.children.push(...sorted(endsOn(network.id).map(portVertex)));

  const loose = sorted([...networkVertices.values(), ...routerVertices]).filter((each) => !placed.has(each));
  const roots = ["external", "router", "network"].flatMap((kind) =>
    loose.filter((each) => each.kind === kind),
  );
  return { roots, crossLinks };
}

/** Keeps what matches, with all that is above and below it. Of each network's ports, it keeps the first few. */
export function narrowed({ roots, crossLinks }: Graph, search: string): Graph {
  const wanted = search.trim().toLowerCase();
  const copies = new Map<Vertex, Vertex>();
  const keep = (vertex: Vertex, isBelowMatch: boolean): Vertex[] => {
    const matches =
      isBelowMatch || [vertex.name, ...vertex.addresses].some((text) => text.toLowerCase().includes(wanted));
    const kept = vertex.children.flatMap((child) => keep(child, matches));
    if (!matches && kept.length === 0) return [];
    const ports = kept.filter(({ kind }) => kind === "port");
    const hidden = new Set(ports.length > MOST_PORTS ? ports.slice(MOST_PORTS - 1) : []);
    const children = kept.filter((child) => !hidden.has(child));
    if (hidden.size > 0) {
      const name = `${hidden.size.toLocaleString()} more ports`;
      children.push({ id: vertex.id, kind: "more", name, addresses: [], children: [] });
    }
    const copy = { ...vertex, children };
    copies.set(vertex, copy);
    return [copy];
  };
  return {
    roots: roots.flatMap((root) => keep(root, false)),
    crossLinks: crossLinks.flatMap((link) => {
      const [router, network] = [copies.get(link.router), copies.get(link.network)];
      return router && network ? [{ router, network }] : [];
    }),
  };
}
