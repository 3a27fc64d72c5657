/** Chassis, routers, floating IPs and their forwardings. Their ports are imported first. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import type { Resource } from "../../resources/resource.ts";
import { listIn, physicalNetworksIn } from "../agents/announced.ts";
import { agentCollection } from "../agents/rules.ts";
import { agents } from "../agents/store.ts";
import * as is from "../conventions/scalars.ts";
import { floatingIpCollection } from "../floating-ips/rules.ts";
import { replaceGroups } from "../ovn/group-store.ts";
import { HIGHEST_PRIORITY } from "../ovn/ranking.ts";
import { attachments } from "../ovn/store.ts";
import { checkClear, forwardingsNear, guardRanges, settleRanges } from "../port-forwardings/ranges.ts";
import { portForwardingCollection } from "../port-forwardings/rules.ts";
import { isRouterInterface, Owner } from "../ports/owners.ts";
import { type Port, ports } from "../ports/store.ts";
import { MOST_GATEWAYS } from "../routers/input-schema.ts";
import { routerCollection } from "../routers/rules.ts";
import { attach, routerChassis, routerPorts, routers } from "../routers/store.ts";
import { defineKind, withFacts } from "./kind.ts";
import { id } from "./parsing.ts";
import { bindPolicies, policyOf } from "./qos-binding.ts";

/** Until a bridge reports the chassis, these let routers keep theirs, and new ports bind. */
export const agentKind = defineKind(agentCollection, {
  schemas: { uuid: v.pipe(is.string(), v.nonEmpty()), availability_zone: is.string() },
  isObserved: true,
  settle(row) {
    if (!/^OVN (Controller|Controller Gateway|Metadata|Neutron) agent$/.test(row.agent_type))
      throw invalid(`Rackwire has only OVN's agents, and nothing drives a ${row.agent_type}.`);
    row.zones = listIn(row.availability_zone, ",");
    const mappings = row.configurations["bridge-mappings"];
    row.physical_networks = physicalNetworksIn(typeof mappings === "string" ? mappings : "");
  },
  afterInsert: (batch) => batch.write(sql`update ${attachments.table} set generation = generation + 1`),
});

const leg = v.object({ port_id: id, network_id: id });
const priority = v.object({ agent_id: is.string(), priority: is.integer(0, HIGHEST_PRIORITY) });

const withPorts = withFacts(routerCollection, {
  ports: sql`select ifnull(group_concat(port_id, ' ' order by port_id), '') from ${routerPorts}
    where router_id = ${routers.table.uuid}`,
});

const legsOf = <Leg>(router: { gateway_ports: Leg[]; interface_ports: Leg[] }) => [
  ...router.gateway_ports,
  ...router.interface_ports,
];

const isDistinct = (values: unknown[]) => new Set(values).size === values.length;

export const routerKind = defineKind(withPorts, {
  schemas: {
    external_gateway_info: v.object({ enable_snat: v.nullish(is.boolean), qos_policy_id: v.nullish(id) }),
    gateway_ports: v.pipe(is.list(leg), v.maxLength(MOST_GATEWAYS, "it has too many gateways")),
    interface_ports: is.list(leg),
    chassis: is.list(priority),
    // Neutron may repeat the gateway's here.
    qos_policy_id: v.nullable(id),
  },
  alsoKept: ["ports", "qos_policy_id"],
  settle(row) {
    const own = legsOf(row).map((each) => each.port_id);
    const lists = [own, row.chassis.map((each) => each.agent_id), row.chassis.map((each) => each.priority)];
    if (!lists.every(isDistinct)) throw invalid("It has a port, a chassis or a priority twice.");
    row.ports = own.sort().join(" ");
    row.enable_snat = row.external_gateway_info?.enable_snat ?? row.enable_snat;
    row.qos_policy_id = row.external_gateway_info?.qos_policy_id ?? row.qos_policy_id;
    row.status ||= "ACTIVE";
    row.ha ??= row.flavor_id === null;
    row.enable_default_route_ecmp ??= false;
    row.enable_default_route_bfd ??= false;
  },
  needs: (row) => [
    policyOf(row),
    ...legsOf(row).map((each): [Resource, string] => [ports, each.port_id]),
    ...row.chassis.map((each): [Resource, string] => [agents, each.agent_id]),
  ],
  claims: [
    {
      keys: (row) => legsOf(row).map((each) => [each.port_id]),
      holders: (key) => sql`select router_id as holder from ${routerPorts} where port_id = ${key(0)}`,
      what: ([port]) => `port ${port}`,
    },
  ],
  checker: (_, __, find) => (row) => {
    for (const each of legsOf(row)) {
      const port = find(ports, each.port_id);
      if (!port) continue;
      const fits = row.gateway_ports.includes(each)
        ? port.device_owner === Owner.routerGateway
        : isRouterInterface(port.device_owner);
      if (!fits || port.device_id !== row.uuid || port.network_id !== each.network_id)
        throw invalid(`The port ${port.uuid} that is here is not this router's.`);
    }
  },
  afterInsert(batch, rows) {
    const attachments = rows.flatMap(({ uuid: router_id, gateway_ports, interface_ports }) => [
      ...gateway_ports.map((each, gateway) => ({ ...each, router_id, gateway })),
      ...interface_ports.map((each) => ({ ...each, router_id, gateway: null })),
    ]);
    const groups = rows.map(
      (row) => [row.uuid, new Map(row.chassis.map((each) => [each.agent_id, each.priority]))] as const,
    );
    batch.write(attach(attachments), ...replaceGroups(routerChassis.router_id, new Map(groups)));
    bindPolicies(batch, "router", rows);
  },
});

function checkHolds(port: Port | undefined, address: string | null): void {
  if (port && !port.fixed_ips.some((ip) => ip.ip_address === address))
    throw invalid(`The port ${port.uuid} does not have the address ${address}.`);
}

export const floatingIpKind = defineKind(floatingIpCollection, {
  schemas: { floating_port_id: is.textAs("port: Neutron lists none that holds the address", (text) => text) },
  alsoRead: ["qos_policy_id"],
  alsoKept: ["qos_policy_id"],
  settle(row) {
    if (row.port_id !== null && (row.fixed_ip_address === null || row.router_id === null))
      throw invalid("It is associated with a port, but has no fixed address or no router.");
  },
  needs: (row) => [policyOf(row)],
  checker: (_, __, find) => (row) => {
    const own = find(ports, row.floating_port_id);
    if (own && (own.device_owner !== Owner.floatingIp || own.network_id !== row.floating_network_id))
      throw invalid(`The port ${own.uuid} that is here is not this floating IP's.`);
    checkHolds(own, row.floating_ip_address);
    checkHolds(find(ports, row.port_id), row.fixed_ip_address);
  },
  afterInsert: (batch, rows) => bindPolicies(batch, "fip", rows),
});

export const forwardingKind = defineKind(portForwardingCollection, {
  schemas: { floatingip_id: id },
  settle: (row) => settleRanges({ given: { ...row }, row }),
  async checker({ db }, rows, find) {
    const others = await db.get(forwardingsNear(rows));
    return (row) => {
      checkHolds(find(ports, row.internal_port_id), row.internal_ip_address);
      checkClear([row], others);
      others.push(row);
    };
  },
  afterInsert: guardRanges,
});
