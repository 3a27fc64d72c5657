/** A port is a switch port, with its places in port groups and all that only it needs. */
import type { Share, WantedRow } from "../../../bridges/protocol/ovn.ts";
import { DROP_GROUP } from "../../../bridges/protocol/ovn-tables.ts";
import { followsUp, UNBOUND } from "../../ports/ovn-support.ts";
import { isNetworkDevice, Owner } from "../../ports/owners.ts";
import { chassisGroup, chassisGroupRows } from "./chassis-group.ts";
import type { Kind } from "./kind.ts";
import { neutronName, portGroup, portGroupName, switchOf, switchPortOf, texts, vlanTag } from "./names.ts";
import { dhcpOf, isEquipment } from "./port-dhcp.ts";
import { dnsOf } from "./port-dns.ts";
import { type PortFacts, portReading } from "./port-facts.ts";
import { roleOf } from "./port-roles.ts";
import { qosRows, withQueue } from "./qos.ts";

const isSecured = (port: PortFacts) => port.port_security_enabled && !isNetworkDevice(port.device_owner);

const groupsOf = (port: PortFacts) => (isNetworkDevice(port.device_owner) ? [] : port.groups);

const ownAddresses = (port: PortFacts) => [port.mac_address, ...port.fixed_ips.map((ip) => ip.ip_address)];

const pairsOf = (port: PortFacts, withOwnMac: boolean) =>
  port.allowed_address_pairs.filter((pair) => (pair.mac_address === port.mac_address) === withOwnMac);

/** The `VRRPv3` form lets a virtual router answer from the port's own MAC. An older OVN passes over it. */
const portSecurity = (port: PortFacts): string[] => [
  [...ownAddresses(port), ...pairsOf(port, true).map((pair) => pair.ip_address)].join(" "),
  ...pairsOf(port, false).flatMap(({ mac_address, ip_address }) => [
    `${mac_address} ${ip_address}`,
    `VRRPv3 ${port.mac_address} ${mac_address} ${ip_address}`,
  ]),
];

function addressesOf(port: PortFacts, type: string, hasDhcp: boolean): string[] {
  if (type === "router") return ["router"];
  if (type === "vtep") return ["unknown"];
  // A load balancer answers for this address itself.
  if (port.name.startsWith("ovn-lb-vip-") && !port.device_owner && port.vif_type === UNBOUND) return [];
  const own = ownAddresses(port).join(" ");
  if (isSecured(port))
    return [own, ...new Set(pairsOf(port, false).flatMap((pair) => pair.mac_address ?? []))];
  if (type) return [own];
  return hasDhcp ? [own, "unknown"] : ["unknown"];
}

function externalIds(port: PortFacts, type: string, options: object) {
  const subnets = new Map(port.subnets.map((subnet) => [subnet.uuid, subnet]));
  const cidrs = port.fixed_ips.map(
    (ip) => `${ip.ip_address}/${subnets.get(ip.subnet_id)?.cidr.split("/")[1]}`,
  );
  const scopeOf = (version: number) =>
    port.subnets.find((subnet) => subnet.ip_version === version && subnet.scope)?.scope ?? "";
  const { capabilities } = port.profile;
  return texts({
    "neutron:port_name": port.name,
    "neutron:device_id": port.device_id,
    "neutron:device_owner": port.device_owner,
    "neutron:project_id": port.project_id,
    "neutron:cidrs": type === "vtep" ? "" : cidrs.join(" "),
    "neutron:subnet_pool_addr_scope4": scopeOf(4),
    "neutron:subnet_pool_addr_scope6": scopeOf(6),
    "neutron:network_name": neutronName(port.network_id),
    "neutron:security_group_ids": groupsOf(port).join(" "),
    "neutron:revision_number": port.revision,
    "neutron:vnic_type": port.vnic_type,
    "neutron:port_capabilities": Array.isArray(capabilities)
      ? capabilities.filter((each) => typeof each === "string").join(";")
      : "",
    "neutron:mtu": port.device_owner === Owner.metadata || "vif-plug-type" in options ? port.network.mtu : "",
    "neutron:host_id": (port.status === "ACTIVE" && type !== "router" && port.host_id) || null,
  });
}

/** A trunk's subport is carried by its parent, under a VLAN tag. */
function trunking({ profile: { parent_name, tag } }: PortFacts): WantedRow["columns"] {
  if (typeof parent_name !== "string" || typeof tag !== "number" || tag === 0) return {};
  return { parent_name, ...vlanTag(tag) };
}

function externalChassis({ uuid, network_id, network, ownChassis }: PortFacts) {
  const name = neutronName(ownChassis?.length ? `extport-${uuid}` : network_id);
  const ids = texts({
    "neutron:availability_zone_hints": network.availability_zone_hints.join(),
    "neutron:network_id": network_id,
  });
  return { keys: [chassisGroup(name)], rows: chassisGroupRows(name, ownChassis ?? [], ids) };
}

const memberships = (port: PortFacts, isGuarded: boolean): Share[] =>
  [...(isGuarded ? [DROP_GROUP] : []), ...groupsOf(port).map(portGroupName)].map((name) => ({
    ...portGroup(name),
    column: "ports",
    references: [switchPortOf(port.uuid)],
  }));

export const portKind: Kind<PortFacts> = {
  ...portReading,
  wants(port, settings) {
    if (port.device_owner === Owner.floatingIp) return { rows: [] };
    const { uuid, network_id } = port;
    const { type, options } = roleOf(port);
    const [v4, v6, dns] = [dhcpOf(port, 4, settings), dhcpOf(port, 6, settings), dnsOf(port, settings)];
    const chassis = type === "external" ? externalChassis(port) : { keys: [], rows: [] };
    const qos = withQueue(
      type === "external" || isEquipment(port) ? [] : port.qos,
      port.network.isPhysical === 1,
    );
    // A VTEP port stands for a whole foreign switch.
    const isGuarded = isSecured(port) && type !== "vtep";
    const switchPort: WantedRow = {
      table: "Logical_Switch_Port",
      columns: {
        name: uuid,
        type,
        enabled: port.admin_state_up,
        addresses: addressesOf(port, type, v4.keys.length + v6.keys.length > 0),
        port_security: isGuarded ? portSecurity(port) : [],
        options: { ...options, ...qos.options },
        external_ids: externalIds(port, type, options),
        ...trunking(port),
      },
      references: { dhcpv4_options: v4.keys, dhcpv6_options: v6.keys, ha_chassis_group: chassis.keys },
      parent: { ...switchOf(network_id), column: "ports" },
    };
    const shaping = qosRows(qos.rest, {
      network: network_id,
      port: uuid,
      external_ids: { "neutron:port_id": uuid },
    });
    return {
      rows: [switchPort, ...v4.rows, ...v6.rows, ...dns.rows, ...chassis.rows, ...shaping],
      shares: [...memberships(port, isGuarded), ...dns.shares],
      ...(followsUp(port) && { port: { id: uuid, up: port.status === "ACTIVE" } }),
    };
  },
};
