/** A router's own end of each of its ports. The switch's end belongs to the port. */
import { type SQL, sql } from "drizzle-orm";
import type { WantedRow } from "../../../bridges/protocol/ovn.ts";
import type { Settings } from "../../../settings/definition.ts";
import { networks } from "../../networks/store.ts";
import { type Port, ports } from "../../ports/store.ts";
import { routerPorts } from "../../routers/store.ts";
import { type Subnet, subnets } from "../../subnets/store.ts";
import { chassisGroup, isPhysical } from "./chassis-group.ts";
import { factsOf, nested } from "./kind.ts";
import { neutronName, routerOf, routerPortName, texts } from "./names.ts";

const FIELDS = ["uuid", "revision", "network_id", "mac_address"] as const;
const SUBNET_FIELDS = ["uuid", "ip_version", "cidr", "gateway_ip", "ipv6_address_mode"] as const;

export interface Leg extends Pick<Port, (typeof FIELDS)[number]> {
  /** Its place among the gateways. */
  gateway: number | null;
  mtu: number;
  isPhysical: number;
  /** A subnet for each of its addresses. */
  held: (Pick<Subnet, (typeof SUBNET_FIELDS)[number]> & { address: string })[];
}

/** Of the routers in the page, as the members of a long list. */
export const LEGS: SQL = sql`select leg.router_id as owner, port.id as place, ${factsOf(
  ports,
  "port",
  FIELDS,
  {
    gateway: sql`leg.gateway`,
    mtu: sql`(select mtu from ${networks.table} where uuid = port.network_id)`,
    isPhysical: isPhysical(sql`port.network_id`),
    held: nested(sql`select json_group_array(${factsOf(subnets, "subnet", SUBNET_FIELDS, {
      address: sql`ip.value ->> 'ip_address'`,
    })} order by ip.key) from json_each(port.fixed_ips) as ip
      cross join ${subnets.table} as subnet on subnet.uuid = ip.value ->> 'subnet_id'`),
  },
)} as member from ${routerPorts} as leg
    cross join ${ports.table} as port on port.uuid = leg.port_id where leg.router_id in (select id from page)`;

const METADATA_ROUTE = "MEDIUM-fe80::a9fe:a9fe/128";

/** A gateway learns its way out from others, and must not pose as the external network's router. */
function advertisements(leg: Leg) {
  const mode = leg.held.find((subnet) => subnet.ipv6_address_mode)?.ipv6_address_mode;
  if (!mode) return {};
  return texts({
    address_mode: mode.replace("-", "_"),
    send_periodic: leg.gateway === null,
    mtu: leg.mtu,
    route_info: METADATA_ROUTE,
  });
}

export function routerPortRows(router: string, legs: Leg[], settings: Settings): WantedRow[] {
  const interfaces = legs.filter((leg) => leg.gateway === null);
  const insideMtu = Math.min(...interfaces.map((leg) => leg.mtu));
  // Traffic from physical networks can leave from its own chassis only if none of the router's is tunnelled.
  const isBridged = settings.ovn_enable_distributed_floating_ip && interfaces.every((leg) => leg.isPhysical);
  return legs
    .filter((leg) => leg.held.length > 0)
    .map((leg) => {
      const isGateway = leg.gateway !== null;
      return {
        table: "Logical_Router_Port",
        columns: {
          name: routerPortName(leg.uuid),
          mac: leg.mac_address,
          networks: leg.held.map(({ address, cidr }) => `${address}/${cidr.split("/")[1]}`),
          ipv6_ra_configs: advertisements(leg),
          options: texts({
            "reside-on-redirect-chassis": leg.isPhysical ? !isBridged : null,
            gateway_mtu: isGateway ? Math.min(leg.mtu, insideMtu) : null,
            "redirect-type": isGateway && isBridged && interfaces.length > 0 ? "bridged" : null,
          }),
          external_ids: texts({
            "neutron:revision_number": leg.revision,
            "neutron:subnet_ids": leg.held.map((subnet) => subnet.uuid).join(" "),
            "neutron:network_name": neutronName(leg.network_id),
            "neutron:is_ext_gw": isGateway ? "True" : "False",
            "neutron:router_name": neutronName(router),
          }),
        },
        references: {
          ha_chassis_group: isGateway && leg.isPhysical ? [chassisGroup(neutronName(router))] : [],
        },
        parent: { ...routerOf(router), column: "ports" },
      };
    });
}
