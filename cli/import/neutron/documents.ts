/** The documents to post, in an order in which each comes after all that it refers to, with what Neutron tells apart. */
import { createHash } from "node:crypto";
import { isJsonObject, type JsonObject, sameJson } from "../../../src/json.ts";
import { groupBy } from "../../../src/lists.ts";
import { isRouterInterface, Owner } from "../../../src/network/ports/owners.ts";
import { RULE_TYPES } from "../../../src/network/qos/rule-schema.ts";
import type { Snapshot } from "./reading.ts";

export const objectsIn = (list: unknown): JsonObject[] =>
  Array.isArray(list) ? list.filter(isJsonObject) : [];

function groupedBy(items: JsonObject[], key: string): (value: unknown) => JsonObject[] {
  const groups = groupBy(items, (item) => item[key]);
  return (value) => groups.get(value) ?? [];
}

/** In the network's own order, in which the first has a meaning. */
export const placementsOf = (network: JsonObject) =>
  ("segments" in network ? objectsIn(network.segments) : [network])
    .filter((each) => each["provider:network_type"])
    .map((each) => ({
      network_type: each["provider:network_type"],
      physical_network: each["provider:physical_network"] ?? null,
      segmentation_id: each["provider:segmentation_id"] ?? null,
    }));

/** The same at every import. */
const madeUpId = (seed: string) =>
  createHash("sha256")
    .update(seed)
    .digest("hex")
    .replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

function segmentsOf({ networks, segments }: Snapshot): JsonObject[] {
  const on = groupedBy(segments, "network_id");
  return networks.flatMap((network) =>
    placementsOf(network).map((placement) => {
      const isAt = (segment: JsonObject) =>
        Object.entries(placement).every(([name, value]) => (segment[name] ?? null) === value);
      const { id: network_id, created_at, updated_at } = network;
      const id = madeUpId(JSON.stringify([network_id, placement]));
      return on(network_id).find(isAt) ?? { id, network_id, created_at, updated_at, ...placement };
    }),
  );
}

const addressesOf = (ips: unknown) =>
  objectsIn(ips)
    .map(({ ip_address }) => ip_address)
    .sort();

function routersOf({ routers, chassis }: Snapshot, portsOf: (device: unknown) => JsonObject[]): JsonObject[] {
  const leg = ({ id, network_id }: JsonObject) => ({ port_id: id, network_id });
  return routers.map((router) => {
    const own = portsOf(router.id);
    // The first gateway is the one that `external_gateway_info` shows.
    const shown = objectsIn([router.external_gateway_info, router.external_gateways].flat());
    const rank = (port: JsonObject) =>
      shown.findIndex(
        ({ network_id, external_fixed_ips: ips }) =>
          network_id === port.network_id && sameJson(addressesOf(ips), addressesOf(port.fixed_ips)),
      );
    const gateways = own.filter((port) => port.device_owner === Owner.routerGateway && rank(port) >= 0);
    const hosts = chassis.get(router.id) ?? [];
    return {
      ...router,
      gateway_ports: gateways.sort((one, other) => rank(one) - rank(other)).map(leg),
      interface_ports: own.filter((port) => isRouterInterface(String(port.device_owner))).map(leg),
      // Where the API gives no priorities, the bridge finds them in OVN.
      chassis: hosts
        .filter((agent) => typeof agent.ha_chassis_priority === "number")
        .map((agent) => ({ agent_id: agent.id, priority: agent.ha_chassis_priority })),
    };
  });
}

/** They are known by their names, since asking Neutron for a project's topology would build one. */
function topologiesOf({ networks, routers }: Snapshot): JsonObject[] {
  const named = (items: JsonObject[], name: string) => items.filter((each) => each.name === name);
  const routersIn = groupedBy(named(routers, "auto_allocated_router"), "project_id");
  return named(networks, "auto_allocated_network").map(({ id, project_id }) => ({
    id: project_id,
    network_id: id,
    router_id: routersIn(project_id)[0]?.id ?? null,
  }));
}

const qosRulesOf = ({ policies }: Snapshot) =>
  policies.flatMap(({ id, rules }) =>
    objectsIn(rules).map((rule): JsonObject => ({ ...rule, qos_policy_id: id })),
  );

export const unknownQosRules = (snapshot: Snapshot): JsonObject[] =>
  qosRulesOf(snapshot).filter((rule) => !RULE_TYPES.some(({ type }) => type === rule.type));

/** By kind. Long lists that Rackwire derives are left out. */
export function documentsOf(snapshot: Snapshot): Record<string, JsonObject[]> {
  const { extensions, bindings, forwardings, defaultQuota } = snapshot;
  const portsOf = groupedBy(snapshot.ports, "device_id");
  const rulesOf = groupedBy(qosRulesOf(snapshot), "type");
  return {
    agent: snapshot.agents,
    quota: snapshot.quotas.map(({ project_id, tenant_id, ...limits }) => ({
      id: project_id ?? tenant_id,
      limits,
      defaults: defaultQuota,
    })),
    service_profile: snapshot.service_profiles,
    flavor: snapshot.flavors,
    qos_policy: snapshot.policies,
    ...Object.fromEntries(
      RULE_TYPES.map(({ type }) => [`${type}_rule`, rulesOf(type).map(({ type: _, ...rule }) => rule)]),
    ),
    network_segment_range: snapshot.network_segment_ranges
      .filter((range) => !range.default)
      .map(({ available: _, used: __, ...range }) => range),
    network: snapshot.networks,
    segment: segmentsOf(snapshot),
    address_scope: snapshot.address_scopes,
    subnetpool: snapshot.subnetpools,
    subnet: snapshot.subnets,
    address_group: snapshot.address_groups,
    security_group: snapshot.security_groups.map(({ security_group_rules: _, ...group }) => group),
    security_group_rule: snapshot.security_group_rules,
    default_rule_set: extensions.has("security-groups-default-rules") ? [{ id: "default" }] : [],
    default_security_group_rule: snapshot.default_security_group_rules,
    security_groups_default_statefulness: snapshot.security_groups_default_statefulness,
    port: snapshot.ports.map(({ dns_assignment: _, ...port }) => ({
      ...port,
      inactive_bindings: (bindings.get(port.id) ?? []).filter(({ status }) => status === "INACTIVE"),
    })),
    trunk: snapshot.trunks,
    router: routersOf(snapshot, portsOf),
    floatingip: snapshot.floatingips.map(({ port_forwardings: _, ...floating }) => ({
      ...floating,
      floating_port_id: portsOf(floating.id).find((port) => port.device_owner === Owner.floatingIp)?.id,
    })),
    port_forwarding: snapshot.floatingips.flatMap(({ id }) =>
      (forwardings.get(id) ?? []).map((forwarding) => ({ ...forwarding, floatingip_id: id })),
    ),
    log: snapshot.logs,
    rbac_policy: snapshot.rbac_policies,
    auto_allocated_topology: topologiesOf(snapshot),
  };
}
