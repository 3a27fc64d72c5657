/** Every kind that an import carries: the OVN topology, and what it lacks because that has no rows in OVN. */
import { type Answer, type Request, Server } from "../differential/server.ts";
import type { Builder } from "../ovn/builder.ts";
import { STAGES } from "../ovn/topology.ts";

/** Lets a builder go on in Rackwire with what it built in the source. */
export class Switchable extends Server {
  server: Server;

  constructor(first: Server) {
    super("", () => ({}));
    this.server = first;
  }

  override send(request: Request): Promise<Answer> {
    return this.server.send(request);
  }
}

async function sharing(site: Builder, project: string): Promise<void> {
  const grant = (name: string, object_type: string, object: string, action = "access_as_shared") =>
    site.create(name, "rbac-policies", {
      object_type,
      object_id: `@${object}`,
      action,
      target_tenant: project,
    });
  await grant("lend-blue", "network", "blue");
  await grant("lend-web", "security_group", "web");
  await grant("lend-offices", "address_group", "offices");
  await site.update("racks", { shared: true });
  await site.update("limited", { shared: true });
  await site.update("public", { is_default: true });
  await site.create("wide", "address-scopes", { name: "wide", ip_version: 6, shared: true });
  await site.create("six", "subnetpools", {
    name: "six",
    prefixes: ["2001:db8:100::/48"],
    default_prefixlen: 64,
    default_quota: 4,
    address_scope_id: "@wide",
    shared: true,
    is_default: true,
  });
}

async function tenant(site: Builder, project: string): Promise<void> {
  const owned = { project_id: project };
  await site.send("PUT", `quotas/${project}`, { quota: { port: 77, network: -1 } });
  await site.create("own-range", "network-segment-ranges", {
    ...owned,
    name: "own",
    shared: false,
    network_type: "vlan",
    physical_network: "public",
    minimum: 2000,
    maximum: 2009,
  });
  await site.create("usual", "qos/policies", { ...owned, name: "usual", is_default: true });
  await site.create("counted", "qos/policies", { ...owned, name: "counted" });
  await site.create("packets", "qos/policies/@counted/minimum_packet_rate_rules", { min_kpps: 10 });
  await site.create("flood", "policies/@counted/packet_rate_limit_rules", { max_kpps: 90 });
  await site.send("GET", `auto-allocated-topology/${project}`);
  await site.create("guest", "ports", {
    ...owned,
    network_id: "@blue",
    name: 'Zoë\'s "guest"',
    description: "on a lent network",
    dns_name: "guest",
    numa_affinity_policy: "preferred",
    device_owner: "compute:nova",
    device_id: "third",
    "binding:host_id": "compute-1",
  });
  await site.create("lost", "ports", { ...owned, network_id: "@racks", "binding:host_id": "nowhere" });
}

async function catalogue(site: Builder): Promise<void> {
  await site.create("mail", "default-security-group-rules", {
    direction: "ingress",
    protocol: "tcp",
    port_range_min: 25,
    port_range_max: 25,
    used_in_default_sg: false,
    used_in_non_default_sg: true,
  });
  await site.create("gold", "flavors", { name: "gold", service_type: "L3_ROUTER_NAT" });
  await site.create("plan", "service_profiles", { description: "plan", metainfo: "{}", driver: "" });
  await site.send("POST", "flavors/@gold/service_profiles", { service_profile: { id: "@plan" } });
  await site.create("routed", "networks", {
    name: "routed",
    mtu: 1400,
    "provider:network_type": "vlan",
    "provider:physical_network": "public",
    "provider:segmentation_id": 1,
  });
  await site.create("far", "segments", {
    network_id: "@routed",
    name: "far",
    network_type: "vxlan",
  });
  await site.create("far4", "subnets", {
    network_id: "@routed",
    segment_id: "@far",
    ip_version: 4,
    cidr: "10.6.0.0/24",
    allocation_pools: [{ start: "10.6.0.10", end: "10.6.0.20" }],
  });
  await site.create("waiting", "ports", { network_id: "@routed" });
  const tagged = ["networks/@blue", "subnets/@blue4", "ports/@one", "routers/@edge", "floatingips/@front"];
  for (const path of [...tagged, "security-groups/@web", "trunks/@trunk", "subnetpools/@pool"])
    await site.send("PUT", `${path}/tags`, { tags: ["red", "ämber"] });
}

/** `project` is a tenant's. */
export async function fill(site: Builder, project: string): Promise<void> {
  await STAGES.built(site);
  for (const part of [sharing, tenant, catalogue]) await part(site, project);
}
