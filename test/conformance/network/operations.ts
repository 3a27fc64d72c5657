/**
 * Every operation of Neutron 2026.2 with ML2/OVN, each as a request that succeeds in its family's order.
 * Those that need a chassis succeed in scenarios/chassis.ts.
 */
import type { Operation } from "../differential/dialect.ts";
import { type KindName, kinds, ROOT } from "./vocabulary.ts";

const op = (method: string, path: string, body?: unknown): Operation => ({
  line: `${method} ${ROOT}/${path}`,
  since: 0,
  body,
});
const never = (neverSucceeds: string, ...operations: Operation[]) =>
  operations.map((each) => ({ ...each, neverSucceeds }));

const tags = (owner: string) => [
  op("POST", `${owner}/tags`, { tags: ["red"] }),
  op("PUT", `${owner}/tags`, { tags: ["green", "blue"] }),
  op("PUT", `${owner}/tags/$$name`),
  op("GET", `${owner}/tags`),
  op("GET", `${owner}/tags/$tag`),
  op("DELETE", `${owner}/tags/$tag`),
  op("DELETE", `${owner}/tags`),
];

/** Those that are given come between the update and the delete. */
function resource(name: KindName, change: object | undefined, ...between: Operation[]): Operation[] {
  const { path, key, fields } = kinds[name];
  const one = `${path}/$${name}`;
  return [
    op("POST", path, { [key]: fields }),
    op("GET", one),
    op("GET", path),
    ...(change ? [op("PUT", one, { [key]: change })] : []),
    ...between,
    op("DELETE", one),
  ];
}

function qosRule(name: KindName, change: object): Operation[] {
  const { key, fields } = kinds[name];
  const aliases = `qos/alias-${key.replaceAll("_", "-")}s`;
  return resource(
    name,
    change,
    ...never(
      "an alias works only by id",
      op("GET", aliases),
      op("POST", aliases, { [`alias_${key}`]: fields }),
    ),
    op("GET", `${aliases}/$${name}`),
    op("PUT", `${aliases}/$${name}`, { [`alias_${key}`]: fields }),
    op("DELETE", `${aliases}/$${name}`),
  );
}

const RENAME = { name: "$$name" };
const ROUTES = { router: { routes: [{ destination: "10.9.0.0/24", nexthop: "10.1.0.9" }] } };
const GATEWAYS = { router: { external_gateways: [{ network_id: "$public" }] } };
const BINDINGS = "ports/$instancePort/bindings";
const STATEFULNESS = "security-groups-default-statefulness";
const PROFILES = "flavors/$flavor/service_profiles";

export const families: Record<string, Operation[]> = {
  discovery: [
    { line: "GET /", since: 0 },
    op("GET", ""),
    op("GET", "extensions"),
    op("GET", "extensions/$extension"),
    op("GET", "availability_zones"),
    op("GET", "service-providers"),
    op("GET", "log/loggable-resources"),
    op("GET", "qos/rule-types"),
    op("GET", "qos/rule-types/$ruleType"),
  ],
  networks: resource(
    "network",
    RENAME,
    ...tags("networks/$network"),
    op("GET", "networks/$network/dhcp-agents"),
  ),
  subnets: resource(
    "subnet",
    RENAME,
    ...tags("subnets/$subnet"),
    op("GET", "network-ip-availabilities"),
    op("GET", "network-ip-availabilities/$network"),
  ),
  ports: resource("port", RENAME, ...tags("ports/$port")),
  bindings: [
    op("GET", BINDINGS),
    op("GET", `${BINDINGS}/$host`),
    op("POST", BINDINGS, { binding: { host: "another" } }),
    op("PUT", `${BINDINGS}/$host`, { binding: { vnic_type: "normal" } }),
    op("PUT", `${BINDINGS}/$host/activate`),
    op("DELETE", `${BINDINGS}/$host`),
  ],
  pools: resource(
    "pool",
    RENAME,
    ...tags("subnetpools/$pool"),
    op("PUT", "subnetpools/$pool/add_prefixes", { prefixes: ["192.168.0.0/16"] }),
    op("PUT", "subnetpools/$pool/remove_prefixes", { prefixes: ["192.168.0.0/16"] }),
    op("PUT", "subnetpools/$pool/onboard_network_subnets", { network_id: "$network" }),
  ),
  scopes: resource("scope", RENAME),
  "address groups": resource(
    "addressGroup",
    RENAME,
    op("PUT", "address-groups/$addressGroup/add_addresses", { addresses: ["192.168.0.0/16"] }),
    op("PUT", "address-groups/$addressGroup/remove_addresses", { addresses: ["192.168.0.0/16"] }),
  ),
  segments: resource("segment", RENAME),
  ranges: resource("range", RENAME, ...tags("network_segment_ranges/$range")),
  rbac: resource("rbac", { target_tenant: "$$project" }),
  quotas: [
    op("PUT", "quotas/$member", { quota: { network: 7 } }),
    ...["", "/project", "/tenant", "/$member", "/$member/default", "/$member/details"].map((tail) =>
      op("GET", `quotas${tail}`),
    ),
    ...never("upstream does not implement it", op("POST", "quotas", { quota: { network: 7 } })),
    op("DELETE", "quotas/$member"),
  ],
  routers: resource(
    "router",
    RENAME,
    ...tags("routers/$router"),
    op("GET", "routers/$router/l3-agents"),
    op("PUT", "routers/$router/add_router_interface", { subnet_id: "$lanSubnet" }),
    op("PUT", "routers/$router/add_extraroutes", ROUTES),
    op("PUT", "routers/$router/remove_extraroutes", ROUTES),
    op("PUT", "routers/$router/remove_router_interface", { subnet_id: "$lanSubnet" }),
    op("PUT", "routers/$router/update_external_gateways", GATEWAYS),
    op("PUT", "routers/$router/remove_external_gateways", GATEWAYS),
    op("PUT", "routers/$router/add_external_gateways", GATEWAYS),
  ),
  "floating IPs": resource(
    "floatingIp",
    { description: "$$name" },
    ...tags("floatingips/$floatingIp"),
    op("GET", "floatingip-pools"),
  ),
  forwardings: resource("forwarding", { description: "$$name" }),
  topologies: ["GET", "DELETE"].map((method) => op(method, "auto-allocated-topology/$defaults")),
  agents: [
    op("GET", "agents"),
    ...never("upstream refuses it", op("POST", "agents", { agent: {} })),
    op("GET", "agents/$missing"),
    op("PUT", "agents/$missing", { agent: { description: "text" } }),
    ...never(
      "OVN has no DHCP agents",
      op("GET", "agents/$missing/dhcp-networks"),
      op("POST", "agents/$missing/dhcp-networks", { network_id: "$network" }),
      op("DELETE", "agents/$missing/dhcp-networks/$network"),
    ),
    op("GET", "agents/$missing/l3-routers"),
    op("POST", "agents/$missing/l3-routers", { router_id: "$router" }),
    op("PUT", "agents/$missing/l3-routers/$router", { ha_chassis_priority: 1 }),
    op("DELETE", "agents/$missing/l3-routers/$router"),
    op("DELETE", "agents/$missing"),
  ],
  flavors: [
    ...resource("profile", { description: "$$name" }),
    ...resource(
      "flavor",
      RENAME,
      op("POST", PROFILES, { service_profile: { id: "$profile" } }),
      op("GET", `${PROFILES}/$profile`),
      ...never("upstream answers it with 500", op("GET", "flavors/$flavor/next_providers/$profile")),
      op("DELETE", `${PROFILES}/$profile`),
    ),
  ],
  "security groups": [
    ...resource("group", RENAME, ...tags("security-groups/$group")),
    ...resource("rule", undefined),
    ...resource("defaultRule", undefined),
    op("GET", STATEFULNESS),
    ...never(
      "upstream answers the create with 500",
      op("POST", STATEFULNESS, { security_groups_default_statefulness: { stateful: true } }),
      op("GET", `${STATEFULNESS}/$missing`),
      op("PUT", `${STATEFULNESS}/$missing`, { security_groups_default_statefulness: { stateful: true } }),
      op("DELETE", `${STATEFULNESS}/$missing`),
    ),
  ],
  "QoS policies": resource("policy", RENAME, ...tags("policies/$policy")),
  "bandwidth limits": qosRule("limit", { max_burst_kbps: 10 }),
  "DSCP marks": qosRule("marking", { dscp_mark: 10 }),
  "minimum bandwidths": qosRule("minimum", { min_kbps: 200 }),
  "minimum packet rates": qosRule("minimumRate", { min_kpps: 20 }),
  "packet rate limits": resource("rateLimit", { max_burst_kpps: 10 }),
  trunks: resource(
    "trunk",
    RENAME,
    ...tags("trunks/$trunk"),
    op("PUT", "trunks/$trunk/add_subports", {
      sub_ports: [{ port_id: "$sparePort", segmentation_type: "vlan", segmentation_id: 7 }],
    }),
    op("GET", "trunks/$trunk/get_subports"),
    op("PUT", "trunks/$trunk/remove_subports", { sub_ports: [{ port_id: "$sparePort" }] }),
  ),
  logs: resource("log", RENAME),
};

export const operations = Object.values(families).flat();
