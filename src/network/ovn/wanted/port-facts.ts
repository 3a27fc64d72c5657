/** All that a port's rows depend on, and which changes elsewhere reach a port. */
import { type SQL, sql } from "drizzle-orm";
import { agents } from "../../agents/store.ts";
import { ipAllocations } from "../../ipam/store.ts";
import { type Network, networks } from "../../networks/store.ts";
import { inactiveBindings } from "../../port-bindings/store.ts";
import { Owner } from "../../ports/owners.ts";
import { HAS_PAIRS, type Port, ports } from "../../ports/store.ts";
import { routerPorts } from "../../routers/store.ts";
import { groupMemberTable } from "../../security-groups/member-store.ts";
import { subnetPools } from "../../subnetpools/store.ts";
import { type Subnet, subnets } from "../../subnets/store.ts";
import { externalChassis } from "../store.ts";
import {
  chassisOfExternalPorts,
  isPhysical,
  leadingRouter,
  networksBehind,
  type Priorities,
} from "./chassis-group.ts";
import { factsOf, idsOf, type Kind, nested, themselves } from "./kind.ts";
import { boundTo, policyOf, type QosFacts, qosRulesOf } from "./qos.ts";
import { type SubnetFacts, subnetFacts } from "./subnet.ts";

const FIELDS = [
  "uuid",
  "revision",
  "name",
  "project_id",
  "network_id",
  "admin_state_up",
  "status",
  "mac_address",
  "fixed_ips",
  "device_id",
  "device_owner",
  "port_security_enabled",
  "allowed_address_pairs",
  "extra_dhcp_opts",
  "dns_name",
  "host_id",
  "vnic_type",
  "profile",
  "vif_type",
] as const;
const NETWORK_FIELDS = ["mtu", "dns_domain", "availability_zone_hints"] as const;
const SUBNET_FIELDS = ["uuid", "ip_version", "cidr", "enable_dhcp", "ipv6_address_mode"] as const;

export interface PortFacts extends Pick<Port, (typeof FIELDS)[number]> {
  network: Pick<Network, (typeof NETWORK_FIELDS)[number]> & { isPhysical: number };
  /** `whole` is there for a port with DHCP options of its own. */
  subnets: (Pick<Subnet, (typeof SUBNET_FIELDS)[number]> & {
    scope: string | null;
    whole: SubnetFacts | null;
  })[];
  groups: string[];
  /** The other ports that have one of its addresses as an allowed pair. */
  parents: [address: string, port: string][];
  attachment: "gateway" | "interface" | null;
  inactiveHosts: string[];
  /** The chassis on its SmartNIC. */
  cardHost: string | null;
  ownChassis: Priorities | null;
  qos: QosFacts[];
}

const own = { id: sql`own.uuid`, network: sql`own.network_id` };

const on = (changed: SQL, condition = sql`true`) =>
  sql`${idsOf(ports.table)} as own where own.network_id in ${changed} and (${condition})`;

const holding = (changed: SQL, condition = sql`true`) =>
  sql`select own.uuid as id from ${ipAllocations} as held cross join ${ports.table} as own on own.uuid = held.port_id
    where held.subnet_id in ${changed} and (${condition})`;

const withOwnChassis = (changed: SQL) =>
  sql`select own.uuid as id from ${externalChassis} cross join ${ports.table} as own on own.uuid = owner_id
    where +own.network_id in ${changed}`;

const hasOptions = sql`own.extra_dhcp_opts != '[]'`;

export const portReading: Omit<Kind, "wants"> = {
  name: "port",
  all: idsOf(ports.table),
  reachedBy: {
    port: themselves,
    pair: (pairs) => sql`select held.port_id as id from ${pairs} as pair
      cross join ${subnets.table} as subnet on subnet.network_id = substr(pair.value, 1, instr(pair.value, ' ') - 1)
      cross join ${ipAllocations} as held indexed by ip_allocations_ip_address
      where held.ip_address = substr(pair.value, instr(pair.value, ' ') + 1) and held.subnet_id = subnet.uuid`,
    mtu: (changed) =>
      on(
        changed,
        sql`${hasOptions} or own.device_owner = ${Owner.metadata} or own.vnic_type = 'remote-managed'`,
      ),
    dnsDomain: (changed) => on(changed, sql`own.dns_name != ''`),
    networkQos: on,
    segments: (changed) => on(changed, sql`${policyOf(own.id, own.network)} is not null`),
    metadata: (changed) => on(changed, hasOptions),
    subnet: (changed) => holding(changed, hasOptions),
    dhcpSwitched: holding,
    onboarded: (changed) =>
      holding(sql`(${idsOf(subnets.table)} where uuid in ${changed} and +subnetpool_id is not null)`),
    pool: (pools) => holding(sql`(${idsOf(subnets.table)} where subnetpool_id in ${pools})`),
    qosPolicy: (policies) =>
      sql`${boundTo(policies, "port")} union all ${on(sql`(${boundTo(policies, "network")})`)}`,
    interfaces: withOwnChassis,
    router: (routers) => withOwnChassis(sql`(${networksBehind(routers)})`),
  },
  shared: sql`pair as materialized (select parent.network_id, listed.value ->> 'ip_address' as address, parent.uuid as port
    from ${ports.table} as parent, json_each(parent.allowed_address_pairs) as listed
    where ${sql.raw(HAS_PAIRS)} and parent.network_id in
      (select own.network_id from page cross join ${ports.table} as own on own.uuid = page.id where own.host_id = '')),
    parents as materialized (select held.port_id, json_group_array(json_array(pair.address, pair.port) order by pair.port) as list
      from pair cross join ${ipAllocations} as held indexed by ip_allocations_ip_address on held.ip_address = pair.address
      cross join ${subnets.table} as subnet on subnet.uuid = held.subnet_id
      where subnet.network_id = pair.network_id and held.port_id != pair.port and held.port_id in page group by 1)`,
  facts: sql`select ${factsOf(ports, "own", FIELDS, {
    network:
      nested(sql`select ${factsOf(networks, "network", NETWORK_FIELDS, { isPhysical: isPhysical(own.network) })}
      from ${networks.table} as network where network.uuid = own.network_id`),
    subnets: nested(sql`select json_group_array(${factsOf(subnets, "subnet", SUBNET_FIELDS, {
      scope: sql`(select address_scope_id from ${subnetPools.table} where uuid = subnet.subnetpool_id)`,
      whole: sql`json(iif(${hasOptions}, ${subnetFacts}, null))`,
    })} order by subnet.id) from ${subnets.table} as subnet
      where subnet.uuid in (select value ->> 'subnet_id' from json_each(own.fixed_ips))`),
    groups: nested(sql`select json_group_array(security_group_id order by security_group_id)
      from ${groupMemberTable} where port_id = own.uuid`),
    parents: sql`json(ifnull((select list from parents where port_id = own.uuid), '[]'))`,
    attachment: sql`(select iif(gateway is null, 'interface', 'gateway') from ${routerPorts} where port_id = own.uuid)`,
    inactiveHosts: nested(
      sql`select json_group_array(host_id) from ${inactiveBindings.table} where port_id = own.uuid`,
    ),
    cardHost: sql`iif(own.vnic_type = 'remote-managed', (select min(host) from ${agents.table}
      where switching ->> 'card' = own.profile ->> 'card_serial_number'), null)`,
    ownChassis: sql`json(iif(own.vnic_type != 'normal' and ${leadingRouter(own.network)} is null,
      ${chassisOfExternalPorts(own.id)}, null))`,
    qos: qosRulesOf(own.id, own.network),
  })} from ${ports.table} as own where own.uuid = page.id`,
};
