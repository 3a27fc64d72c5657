/** A floating IP is a NAT rule on its router, or the load balancers of its forwardings. */
import { type SQL, sql } from "drizzle-orm";
import type { WantedRow } from "../../../bridges/protocol/ovn.ts";
import { type FloatingIp, floatingIps } from "../../floating-ips/store.ts";
import { portForwardings } from "../../port-forwardings/store.ts";
import { ports } from "../../ports/store.ts";
import { routerPorts } from "../../routers/store.ts";
import { type Forwarder, forwardingsOf } from "./forwardings.ts";
import { factsOf, idsOf, type Kind, nested, themselves } from "./kind.ts";
import { neutronName, routerOf, routerPortName, switchPortOf, texts } from "./names.ts";
import { boundTo, policyOf, type QosFacts, qosRows, qosRulesOf } from "./qos.ts";

const FIELDS = [
  "uuid",
  "revision",
  "floating_network_id",
  "floating_ip_address",
  "port_id",
  "fixed_ip_address",
  "router_id",
] as const;

type Facts = Pick<FloatingIp, (typeof FIELDS)[number]> &
  Forwarder & {
    mac: string;
    /** The router's port on its network. */
    gateway: string | null;
    portStatus: string | null;
    qos: QosFacts[];
  };

function natRow(floating: Facts, router: string, port: string, isDistributed: boolean): WantedRow {
  const { uuid, mac, gateway } = floating;
  const gateways = isDistributed && gateway ? [routerPortName(gateway)] : [];
  return {
    table: "NAT",
    columns: {
      type: "dnat_and_snat",
      external_ip: floating.floating_ip_address,
      logical_ip: floating.fixed_ip_address ?? "",
      logical_port: port,
      // With a MAC it leaves from its port's chassis, so a port that is on none leaves that to the gateway.
      external_mac: isDistributed && floating.portStatus === "ACTIVE" ? mac : [],
      options: { stateless: "false" },
      external_ids: texts({
        "neutron:fip_id": uuid,
        "neutron:revision_number": floating.revision,
        "neutron:fip_port_id": port,
        "neutron:router_name": neutronName(router),
        "neutron:fip_external_mac": mac,
        "neutron:fip_network_id": floating.floating_network_id,
      }),
    },
    references: { gateway_port: gateways.map((key) => ({ table: "Logical_Router_Port", key })) },
    parent: { ...routerOf(router), column: "nat" },
  };
}

const own = { id: sql`own.uuid`, network: sql`own.floating_network_id` };
const by = (column: string) => (changed: SQL) =>
  sql`${idsOf(floatingIps.table)} as own where ${sql.identifier(column)} in ${changed}`;

export const floatingIpKind: Kind<Facts> = {
  name: "floatingip",
  all: idsOf(floatingIps.table),
  reachedBy: {
    floatingIp: themselves,
    floatingPort: by("floating_port_id"),
    distributedPort: by("port_id"),
    distributedRouter: by("router_id"),
    router: (routers) =>
      sql`${by("router_id")(routers)} and (own.port_id is null or ${policyOf(own.id, own.network)} is not null)`,
    networkQos: by("floating_network_id"),
    qosPolicy: (policies) =>
      sql`${boundTo(policies, "fip")} union all ${by("floating_network_id")(sql`(${boundTo(policies, "network")})`)}`,
  },
  facts: sql`select ${factsOf(floatingIps, "own", FIELDS, {
    mac: sql`(select mac_address from ${ports.table} where uuid = own.floating_port_id)`,
    portStatus: sql`(select status from ${ports.table} where uuid = own.port_id)`,
    gateway: sql`(select port_id from ${routerPorts} indexed by router_ports_router_id where router_id = own.router_id
      and network_id = own.floating_network_id and gateway is not null order by gateway limit 1)`,
    forwardings: nested(sql`select json_group_array(
        json_array(protocol, external_port_range, internal_ip_address, internal_port_range) order by id)
      from ${portForwardings.table} where floatingip_id = own.uuid`),
    networks: nested(sql`select json_group_array(distinct network_id order by network_id) from ${routerPorts}
      where own.port_id is null and router_id = own.router_id and gateway is null`),
    qos: qosRulesOf(own.id, own.network),
  })} from ${floatingIps.table} as own where own.uuid = page.id`,
  wants(floating, { ovn_enable_distributed_floating_ip: isDistributed }) {
    const { router_id: router, port_id: port, gateway, floating_ip_address: address } = floating;
    if (router === null) return { rows: [] };
    const { rows, shares } = forwardingsOf(floating, router);
    if (port !== null) {
      rows.push(natRow(floating, router, port, isDistributed));
      shares.push({
        ...switchPortOf(port),
        column: "external_ids",
        entries: { "neutron:port_fip": address },
      });
    }
    if (gateway === null) return { rows, shares };
    const shaping = qosRows(floating.qos, {
      network: floating.floating_network_id,
      port: gateway,
      external_ids: { "neutron:fip_id": floating.uuid },
      floating: { address, resident: (isDistributed && port) || `cr-${routerPortName(gateway)}` },
    });
    return { rows: [...rows, ...shaping], shares };
  },
};
