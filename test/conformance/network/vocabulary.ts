/** The resources of the network API, and the `$fixtures` and `$$fresh` values that requests name. */
import { at } from "../differential/server.ts";
import type { Session, Vocabulary } from "../differential/session.ts";

export const ROOT = "/v2.0";

/** Two members of a project each, and an admin. Neutron has no versions, so a request's version is its caller. */
export const CALLERS = ["other", "member", "admin"] as const;
export type Caller = (typeof CALLERS)[number];

export interface Kind {
  /** The collection, below `/v2.0`. */
  path: string;
  /** The key of its bodies. */
  key: string;
  /** The least that makes one. */
  fields: object;
  /** Who may make one. An admin makes it for the member's project, where it has one. */
  maker: Caller;
  /** The fixture that one of this kind uses up, so that the next needs another. */
  occupies?: string;
}

const byMember = (path: string, key: string, fields = {}): Kind => ({ path, key, fields, maker: "member" });
const byAdmin = (path: string, key: string, fields = {}): Kind => ({ path, key, fields, maker: "admin" });
const OWNED = { project_id: "$member" };
const occupying = (occupies: string, kind: Kind): Kind => ({ ...kind, occupies });
const qosRule = (path: string, fields: object, prefix = "qos/") =>
  occupying("policy", byAdmin(`${prefix}policies/$policy/${path}s`, path.replaceAll("-", "_"), fields));

export const kinds = {
  network: byMember("networks", "network"),
  subnet: byMember("subnets", "subnet", { network_id: "$network", ip_version: 4, cidr: "$$cidr" }),
  port: byMember("ports", "port", { network_id: "$lan" }),
  pool: byMember("subnetpools", "subnetpool", { name: "pool", prefixes: ["10.128.0.0/9"] }),
  scope: byMember("address-scopes", "address_scope", { ip_version: 4 }),
  addressGroup: byMember("address-groups", "address_group", { addresses: ["10.0.0.0/8"] }),
  segment: byAdmin("segments", "segment", {
    network_id: "$network",
    network_type: "flat",
    physical_network: "$$name",
  }),
  range: occupying(
    "block",
    byAdmin("network-segment-ranges", "network_segment_range", {
      ...OWNED,
      shared: false,
      network_type: "geneve",
      minimum: "$block0",
      maximum: "$block2",
    }),
  ),
  rbac: byMember("rbac-policies", "rbac_policy", {
    object_type: "network",
    object_id: "$network",
    action: "access_as_shared",
    target_tenant: "$$project",
  }),
  router: byMember("routers", "router"),
  floatingIp: byMember("floatingips", "floatingip", { floating_network_id: "$public" }),
  forwarding: byMember("floatingips/$floatingIp/port_forwardings", "port_forwarding", {
    internal_port_id: "$routedPort",
    internal_ip_address: "10.1.0.9",
    protocol: "tcp",
    internal_port_range: "$$number",
    external_port_range: "$$number",
  }),
  group: byMember("security-groups", "security_group", { name: "group" }),
  rule: byMember("security-group-rules", "security_group_rule", {
    security_group_id: "$group",
    direction: "ingress",
    remote_ip_prefix: "$$cidr",
  }),
  defaultRule: byAdmin("default-security-group-rules", "default_security_group_rule", {
    used_in_default_sg: false,
    used_in_non_default_sg: true,
    direction: "ingress",
    remote_ip_prefix: "$$cidr",
  }),
  policy: byAdmin("qos/policies", "policy", { ...OWNED, name: "policy" }),
  limit: qosRule("bandwidth_limit_rule", { max_kbps: 5000 }),
  marking: qosRule("dscp_marking_rule", { dscp_mark: 8 }),
  minimum: qosRule("minimum_bandwidth_rule", { min_kbps: 100 }),
  minimumRate: qosRule("minimum-packet-rate-rule", { min_kpps: 10, direction: "egress" }),
  rateLimit: qosRule("packet_rate_limit_rule", { max_kpps: 500 }, ""),
  trunk: occupying("port", byMember("trunks", "trunk", { port_id: "$port" })),
  log: byAdmin("log/logs", "log", { ...OWNED, resource_type: "security_group", resource_id: "$group" }),
  flavor: byAdmin("flavors", "flavor", { service_type: "L3_ROUTER_NAT" }),
  profile: byAdmin("service_profiles", "service_profile", { metainfo: "notes" }),
} satisfies Record<string, Kind>;

export type KindName = keyof typeof kinds;

/** Fills the request in first, so that the session leaves it to the caller which fixtures to forget. */
export const ask = async (session: Session, caller: Caller, line: string, body?: unknown) =>
  session.send(await session.fill(line), body, caller);

async function make(session: Session, kind: Kind, more: object = {}): Promise<string> {
  const body = { [kind.key]: { ...kind.fields, ...more } };
  const reply = await session.must(await session.fill(`POST ${ROOT}/${kind.path}`), body, kind.maker);
  return String(at(reply.body, `${kind.key}.id`));
}

/** A /24 whose pool holds only the addresses that `canonical.ts` takes to be a server's choice. */
export const slash24 = (prefix: string) => ({
  ip_version: 4,
  cidr: `${prefix}.0/24`,
  allocation_pools: [{ start: `${prefix}.100`, end: `${prefix}.199` }],
});

async function withSubnet(session: Session, maker: Caller, fields: object, subnet: object): Promise<string> {
  const network_id = await make(session, { ...kinds.network, maker }, fields);
  await make(session, { ...kinds.subnet, maker }, { network_id, ...subnet });
  return network_id;
}

const subnetOf = (network: string) => async (session: Session) => {
  const reply = await ask(session, "admin", `GET ${ROOT}/networks/${network}?fields=subnets`);
  return String(at(reply.body, "network.subnets.0"));
};

const fixtures: Vocabulary["fixtures"] = {
  ...Object.fromEntries(
    Object.entries(kinds).map(([name, kind]) => [name, (session: Session) => make(session, kind)]),
  ),
  lan: (session) => withSubnet(session, "member", {}, slash24("10.1.0")),
  lanSubnet: subnetOf("$lan"),
  public: (session) =>
    withSubnet(
      session,
      "admin",
      { "router:external": true, "provider:network_type": "flat", "provider:physical_network": "$$name" },
      { ...slash24("172.24.4"), enable_dhcp: false },
    ),
  publicSubnet: subnetOf("$public"),
  /** Joins `$lan` to `$public`. */
  async gateway(session) {
    const id = await make(session, kinds.router, { external_gateway_info: { network_id: "$public" } });
    const line = `PUT ${ROOT}/routers/${id}/add_router_interface`;
    await session.must(line, { subnet_id: "$lanSubnet" }, "member");
    return id;
  },
  async routedPort(session) {
    await session.fill("$gateway");
    return make(session, kinds.port, { fixed_ips: [{ ip_address: "10.1.0.9" }] });
  },
  async defaultGroup(session) {
    const reply = await ask(session, "member", `GET ${ROOT}/security-groups?name=default&fields=id`);
    return String(at(reply.body, "security_groups.0.id"));
  },
  sparePort: (session) => make(session, kinds.port),
  instancePort: (session) =>
    make(
      session,
      { ...kinds.port, maker: "admin" },
      { ...OWNED, device_owner: "compute:nova", "binding:host_id": "host" },
    ),
  /** What a topology is made from. Gives the member's project. */
  async defaults(session) {
    const line = await session.fill(`PUT ${ROOT}/networks/$public`);
    await session.must(line, { network: { is_default: true } }, "admin");
    await make(
      session,
      { ...kinds.pool, maker: "admin" },
      { is_default: true, shared: true, default_prefixlen: 24 },
    );
    return session.fill("$member");
  },
  /** All but the last digit of a few segmentation ids above the default range. */
  block: async (session) => String(session.random.between(10_000, 999_999)),
  missing: async (session) => session.random.uuid(),
  tag: async () => "green",
  host: async () => "host",
  extension: async () => "router",
  ruleType: async () => "bandwidth_limit",
};

/** `$member`, `$other` and `$admin` are the callers' projects. */
export const vocabularyOf = (projects: Record<Caller, string>): Vocabulary => ({
  fresh: {
    name: (random) => `name-${random.hex(8)}`,
    project: (random) => random.hex(32),
    number: (random) => String(random.between(1024, 65_535)),
    cidr: (random) => `10.${random.between(64, 127)}.${random.between(0, 255)}.0/24`,
  },
  fixtures: {
    ...fixtures,
    ...Object.fromEntries(CALLERS.map((caller) => [caller, async () => projects[caller]])),
  },
});
