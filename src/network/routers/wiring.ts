/** What a router is attached to, and the rules over that set. Whoever reads it guards the router's revision. */
import { sql } from "drizzle-orm";
import { cidrHolds, cidrOf, cidrsOverlap } from "../addresses/cidr.ts";
import { ipOf } from "../addresses/ip.ts";
import type { Batch, Session } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { rowsOf } from "../conventions/reading.ts";
import { floatingIps } from "../floating-ips/store.ts";
import { ipAllocations } from "../ipam/store.ts";
import { portForwardings } from "../port-forwardings/store.ts";
import { portCollection } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { type HostRoute, type Subnet, subnets } from "../subnets/store.ts";
import { type Router, routerPorts } from "./store.ts";

export interface Wiring {
  /** In order: the first is the one that `external_gateway_info` shows. */
  gateways: Port[];
  interfaces: Port[];
  /** All those of the ports' networks. */
  subnets: Subnet[];
}

export async function wiringOf(session: Session, router: string): Promise<Wiring> {
  const own = sql`from ${routerPorts} where router_id = ${router}`;
  const [ports, around, order] = await session.db.read(
    rowsOf(session, portCollection, sql`uuid in (select port_id ${own})`),
    subnets.all(sql`network_id in (select network_id ${own})`),
    {
      statement: sql`select port_id ${own} and gateway is not null order by gateway`,
      decode: (rows) => rows.map((row) => row.port_id),
    },
  );
  return {
    gateways: order.flatMap((id) => ports.filter((port) => port.uuid === id)),
    interfaces: ports.filter((port) => !order.includes(port.uuid)),
    subnets: around,
  };
}

export function subnetsHeld(ports: Port[], among: Subnet[]): Subnet[] {
  const held = new Set(ports.flatMap((port) => port.fixed_ips.map((ip) => ip.subnet_id)));
  return among.filter((subnet) => held.has(subnet.uuid));
}

/** A gateway reaches every subnet of its network, and an interface only those that it has an address on. */
export const subnetsReached = ({ gateways, interfaces, subnets: all }: Wiring): Subnet[] => [
  ...subnetsHeld(interfaces, all),
  ...all.filter((subnet) => gateways.some((port) => port.network_id === subnet.network_id)),
];

export function checkNoOverlap(present: Subnet[], added: Subnet[]): void {
  const taken = present.map((subnet) => ({ subnet, cidr: cidrOf(subnet.cidr) }));
  for (const subnet of added) {
    const cidr = cidrOf(subnet.cidr);
    const other = taken.find((each) => cidrsOverlap(each.cidr, cidr))?.subnet;
    if (!other) continue;
    throw badRequest(
      "router",
      `Cidr ${subnet.cidr} of subnet ${subnet.uuid} overlaps with cidr ${other.cidr} of subnet ${other.uuid}`,
    );
  }
}

export function checkNexthops(routes: HostRoute[], connected: Subnet[], own: Port[]): void {
  const cidrs = connected.map((subnet) => cidrOf(subnet.cidr));
  const addresses = new Set(own.flatMap((port) => port.fixed_ips.map((ip) => ip.ip_address)));
  const refusal = (reason: string) => {
    const listed = routes.map(
      (route) => `{'destination': '${route.destination}', 'nexthop': '${route.nexthop}'}`,
    );
    return fault(
      400,
      "InvalidRoutes",
      `Invalid format for routes: [${listed.join(", ")}], the nexthop is ${reason}`,
    );
  };
  for (const { nexthop } of routes) {
    if (!cidrs.some((cidr) => cidrHolds(cidr, ipOf(nexthop)))) throw refusal("not connected with router");
    if (addresses.has(nexthop)) throw refusal("used by router");
  }
}

/** Refuses to take the subnet from the router while a floating IP, a forwarding or a route goes through it. */
export function checkCanLeave(batch: Batch, router: Router, subnet: Subnet): void {
  const inUse = (type: string, by: string) =>
    fault(
      409,
      type,
      `Router interface for subnet ${subnet.uuid} on router ${router.uuid} cannot be deleted, as it is required by one or more ${by}.`,
    );
  if (router.routes.some(({ nexthop }) => cidrHolds(cidrOf(subnet.cidr), ipOf(nexthop)))) {
    throw inUse("RouterInterfaceInUseByRoute", "routes");
  }
  batch.refuseIf(
    sql`exists (select 1 from ${floatingIps.table} as floating
      left join ${portForwardings.table} as forwarding on forwarding.floatingip_id = floating.uuid
      cross join ${ipAllocations} as held indexed by ip_allocations_port_id
      where floating.router_id = ${router.uuid} and held.subnet_id = ${subnet.uuid}
        and held.port_id = ifnull(floating.port_id, forwarding.internal_port_id)
        and held.ip_address = ifnull(floating.fixed_ip_address, forwarding.internal_ip_address))`,
    () => inUse("RouterInterfaceInUseByFloatingIP", "floating IPs"),
  );
}

export const routerInUse = (id: string, interfaces: Port[]) =>
  fault(
    409,
    "RouterInUse",
    `Router ${id} has ports still attached: ${interfaces.map((port) => port.uuid).join(", ")}`,
  );
