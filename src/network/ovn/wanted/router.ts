/** A router, with its ports, routes, SNAT and chassis. Floating IPs bring their own rows. */
import { type SQL, sql } from "drizzle-orm";
import type { WantedRow } from "../../../bridges/protocol/ovn.ts";
import { OWN_MARK } from "../../../bridges/protocol/ovn-tables.ts";
import { type Router, routerPorts, routers } from "../../routers/store.ts";
import { subnets } from "../../subnets/store.ts";
import { chassisGroupRows, chassisOfRouter, type Priorities, routersOn } from "./chassis-group.ts";
import { factsOf, idsOf, type Kind, themselves } from "./kind.ts";
import { neutronName, routerOf, routerPortName, texts } from "./names.ts";
import { boundTo, type QosFacts, qosRows, qosRulesOf } from "./qos.ts";
import { LEGS, type Leg, routerPortRows } from "./router-ports.ts";
import { snatRows } from "./snat.ts";

const FIELDS = [
  "uuid",
  "revision",
  "name",
  "admin_state_up",
  "enable_snat",
  "enable_default_route_ecmp",
  "enable_default_route_bfd",
  "routes",
  "availability_zone_hints",
] as const;

interface Facts extends Pick<Router, (typeof FIELDS)[number]> {
  legs: Leg[];
  chassis: Priorities;
  qos: QosFacts[];
}

const ANYWHERE = { 4: "0.0.0.0/0", 6: "::/0" };
const MAC_BINDING_AGE_SECONDS = 300;

const gatewaysOf = ({ legs }: Facts) =>
  legs.filter((leg) => leg.gateway !== null).sort((a, b) => Number(a.gateway) - Number(b.gateway));

const routerRow = (router: Facts): WantedRow => ({
  table: "Logical_Router",
  columns: {
    name: neutronName(router.uuid),
    enabled: router.admin_state_up,
    options: texts({
      always_learn_from_arp_request: false,
      dynamic_neigh_routers: true,
      mac_binding_age_threshold: MAC_BINDING_AGE_SECONDS,
      // A gateway on a tunnelled network cannot be distributed, so the whole router stays on one chassis.
      chassis: gatewaysOf(router).some((leg) => !leg.isPhysical) ? router.chassis[0]?.[0] : null,
    }),
    external_ids: texts({
      "neutron:router_name": router.name,
      "neutron:revision_number": router.revision,
      "neutron:availability_zone_hints": router.availability_zone_hints.join(),
    }),
  },
});

function routeRows(router: Facts): WantedRow[] {
  const rows = new Map<string, WantedRow>();
  const route = (ip_prefix: string, nexthop: string, ids: object, port?: string) => {
    const bfd = `${port} ${nexthop}`;
    if (port)
      rows.set(bfd, {
        table: "BFD",
        columns: { logical_port: port, dst_ip: nexthop, external_ids: OWN_MARK },
      });
    rows.set(`${ip_prefix} ${bfd}`, {
      table: "Logical_Router_Static_Route",
      columns: {
        ip_prefix,
        nexthop,
        output_port: port ?? [],
        external_ids: { "neutron:is_static_route": "true", ...ids },
      },
      references: { bfd: port ? [{ table: "BFD", key: bfd }] : [] },
      parent: { ...routerOf(router.uuid), column: "static_routes" },
    });
  };
  for (const { destination, nexthop } of router.routes) route(destination, nexthop, {});
  for (const leg of gatewaysOf(router).slice(0, router.enable_default_route_ecmp ? undefined : 1)) {
    const watched = router.enable_default_route_bfd ? routerPortName(leg.uuid) : undefined;
    for (const { uuid, ip_version, gateway_ip } of leg.held) {
      const ids = { "neutron:is_ext_gw": "true", "neutron:subnet_id": uuid };
      if (gateway_ip) route(ANYWHERE[ip_version === 4 ? 4 : 6], gateway_ip, ids, watched);
    }
  }
  return [...rows.values()];
}

const leavingBy = (networks: SQL) => sql`${routersOn(networks)} and gateway = 0`;

export const routerKind: Kind<Facts> = {
  name: "router",
  all: idsOf(routers.table),
  reachedBy: {
    router: themselves,
    routerPort: (ports) => sql`select router_id as id from ${routerPorts} where port_id in ${ports}`,
    mtu: routersOn,
    segments: routersOn,
    subnetGateway: (changed) =>
      routersOn(sql`(select network_id from ${subnets.table} where uuid in ${changed})`),
    networkQos: leavingBy,
    qosPolicy: (policies) =>
      sql`${boundTo(policies, "router")} union all ${leavingBy(sql`(${boundTo(policies, "network")})`)}`,
  },
  facts: sql`select ${factsOf(routers, "own", FIELDS, {
    chassis: chassisOfRouter(sql`own.uuid`),
    qos: qosRulesOf(
      sql`own.uuid`,
      sql`(select network_id from ${routerPorts} where router_id = own.uuid and gateway = 0)`,
    ),
  })} from ${routers.table} as own where own.uuid = page.id`,
  longList: { name: "legs", members: LEGS },
  wants(router, settings) {
    const [first] = gatewaysOf(router);
    const owner = { "neutron:router_id": router.uuid };
    const zones = texts({ "neutron:availability_zone_hints": router.availability_zone_hints.join() });
    return {
      rows: [
        routerRow(router),
        ...routerPortRows(router.uuid, router.legs, settings),
        ...routeRows(router),
        ...snatRows(router, settings),
        ...chassisGroupRows(neutronName(router.uuid), router.chassis, { ...zones, ...owner }),
        ...(first
          ? qosRows(router.qos, { network: first.network_id, port: first.uuid, external_ids: owner })
          : []),
      ],
    };
  },
};
