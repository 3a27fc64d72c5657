/** Reads all of a Neutron before anything is written, so that a source that fails half way leaves nothing behind. */
import { isJsonObject, type JsonObject } from "../../../src/json.ts";
import { ifMissing } from "../../client.ts";
import type { Source } from "../source.ts";

/** Each list's path and, unless it is the core's, its extension. */
const LISTS = {
  networks: ["networks"],
  subnets: ["subnets"],
  subnetpools: ["subnetpools"],
  // Before the ports and the rules: Neutron makes the caller's default group when it is first asked for a list.
  security_groups: ["security-groups?limit=500", "security-group"],
  security_group_rules: ["security-group-rules?limit=1000", "security-group"],
  ports: ["ports?limit=1000"],
  agents: ["agents", "agent"],
  segments: ["segments", "segment"],
  network_segment_ranges: ["network_segment_ranges", "network-segment-range"],
  address_scopes: ["address-scopes", "address-scope"],
  address_groups: ["address-groups", "address-group"],
  default_security_group_rules: ["default-security-group-rules", "security-groups-default-rules"],
  security_groups_default_statefulness: [
    "security-groups-default-statefulness",
    "security-groups-default-statefulness",
  ],
  routers: ["routers", "router"],
  floatingips: ["floatingips", "router"],
  trunks: ["trunks", "trunk"],
  policies: ["qos/policies", "qos"],
  rbac_policies: ["rbac-policies", "rbac-policies"],
  logs: ["log/logs", "logging"],
  flavors: ["flavors", "flavors"],
  service_profiles: ["service_profiles", "flavors"],
  quotas: ["quotas", "quotas"],
} satisfies Record<string, [path: string, extension?: string]>;

/** What Rackwire has no place for: the kind, its list's key and path, and its extension. */
const FOREIGN = [
  ["vpn_service", "vpnservices", "vpn/vpnservices", "vpnaas"],
  ["firewall_group", "firewall_groups", "fwaas/firewall_groups", "fwaas_v2"],
  ["bgpvpn", "bgpvpns", "bgpvpn/bgpvpns", "bgpvpn"],
  ["bgp_speaker", "bgp_speakers", "bgp-speakers", "bgp"],
  ["port_chain", "port_chains", "sfc/port_chains", "sfc"],
  ["tap_service", "tap_services", "taas/tap_services", "taas"],
  ["tap_mirror", "tap_mirrors", "taas/tap_mirrors", "tap-mirror"],
  ["local_ip", "local_ips", "local_ips", "local_ip"],
  ["ndp_proxy", "ndp_proxies", "ndp_proxies", "l3-ndp-proxy"],
  ["metering_label", "metering_labels", "metering/metering-labels", "metering"],
] as const;

const AT_ONCE = 8;

type ByOwner = Map<unknown, JsonObject[]>;

export interface Snapshot extends Record<keyof typeof LISTS, JsonObject[]> {
  extensions: Set<unknown>;
  defaultQuota: JsonObject;
  /** By the id of their port, router and floating IP. */
  bindings: ByOwner;
  chassis: ByOwner;
  forwardings: ByOwner;
  foreign: Map<string, JsonObject[]>;
}

/** The oldest first, as Rackwire lists them. */
const byAge = (one: JsonObject, other: JsonObject) =>
  Date.parse(String(one.created_at)) - Date.parse(String(other.created_at)) || 0;

async function listsBelow(source: Source, path: string, owners: JsonObject[], tail: string, key: string) {
  const lists: ByOwner = new Map();
  const waiting = owners.map((owner) => String(owner.id));
  async function work() {
    for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
      const found = source.all(`/v2.0/${path}/${encodeURIComponent(id)}/${tail}`, key).catch(ifMissing);
      // After a failure, the others ask for no more.
      found.catch(() => waiting.splice(0));
      lists.set(id, (await found) ?? []);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return lists;
}

export async function readNeutron(source: Source): Promise<Snapshot> {
  const extensions = new Set((await source.all("/v2.0/extensions", "extensions")).map(({ alias }) => alias));
  const list = async (key: string, path: string, extension?: string) =>
    extension && !extensions.has(extension) ? [] : (await source.all(`/v2.0/${path}`, key)).sort(byAge);
  const entries: [string, JsonObject[]][] = [];
  for (const [key, [path, extension]] of Object.entries(LISTS)) {
    const found = await list(key, path, extension);
    const isConfined = (network: JsonObject) =>
      !("provider:network_type" in network || "segments" in network);
    if (key === "networks" && found.some(isConfined))
      throw new Error("the source hides its networks' segments from this user. Import as an admin.");
    entries.push([key, found]);
  }
  // `fromEntries` forgets the keys.
  const lists = Object.fromEntries(entries) as Record<keyof typeof LISTS, JsonObject[]>;
  const foreign = new Map<string, JsonObject[]>();
  for (const [kind, key, path, extension] of FOREIGN) {
    // Some extensions are announced with no plugin behind them.
    foreign.set(kind, (await list(key, path, extension).catch(ifMissing)) ?? []);
  }

  const having = (extension: string, owners: JsonObject[]) => (extensions.has(extension) ? owners : []);
  // Only a guest's port can have a second binding.
  const guests = lists.ports.filter(({ device_owner }) => String(device_owner).startsWith("compute:"));
  const gatewayed = lists.routers.filter((router) => router.external_gateway_info);
  const forwarding = lists.floatingips.filter((each) => each.router_id && !each.port_id);
  const { quota } = extensions.has("quotas") ? await source.get("/v2.0/quotas/any/default") : { quota: {} };
  return {
    ...lists,
    extensions,
    foreign,
    defaultQuota: isJsonObject(quota) ? quota : {},
    bindings: await listsBelow(source, "ports", having("binding-extended", guests), "bindings", "bindings"),
    chassis: await listsBelow(
      source,
      "routers",
      having("l3_agent_scheduler", gatewayed),
      "l3-agents",
      "agents",
    ),
    forwardings: await listsBelow(
      source,
      "floatingips",
      having("floating-ip-port-forwarding", forwarding),
      "port_forwardings",
      "port_forwardings",
    ),
  };
}
