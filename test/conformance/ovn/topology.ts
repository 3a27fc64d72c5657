/** One topology with every resource in it, built, changed and torn down. The rows are compared after each stage. */
import type { Builder } from "./builder.ts";

const at = (subnet: string, ip_address: string) => ({ subnet_id: `@${subnet}`, ip_address });
const provider = (type: string, physical: string, id?: number) => ({
  "provider:network_type": type,
  "provider:physical_network": physical,
  "provider:segmentation_id": id,
});
const option = (opt_name: string, opt_value: string | null, ip_version = 4) => ({
  opt_name,
  opt_value,
  ip_version,
});
const gateway = (name: string, ...external_fixed_ips: object[]) => ({
  network_id: `@${name}`,
  external_fixed_ips,
});

const network = (site: Builder, name: string, fields = {}) =>
  site.create(name, "networks", { name, ...fields });
const subnet = (site: Builder, name: string, on: string, cidr: string, fields = {}) =>
  site.create(name, "subnets", {
    network_id: `@${on}`,
    cidr,
    ip_version: cidr.includes(":") ? 6 : 4,
    ...fields,
  });
/** Its number gives its MAC, from which SLAAC makes addresses. */
const port = (site: Builder, name: string, on: string, number: number, fixed_ips: object[], fields = {}) =>
  site.create(name, "ports", {
    name,
    network_id: `@${on}`,
    mac_address: `02:00:00:00:00:${number}`,
    fixed_ips,
    ...fields,
  });
const rule = (site: Builder, name: string, group: string, fields: object) =>
  site.create(name, "security-group-rules", {
    security_group_id: `@${group}`,
    direction: "ingress",
    ...fields,
  });
const join = (site: Builder, router: string, named: object) =>
  site.send("PUT", `routers/@${router}/add_router_interface`, named);
const ipv6 = (mode: string) => ({ ipv6_address_mode: mode, ipv6_ra_mode: mode });

async function policies(site: Builder): Promise<void> {
  for (const name of ["limited", "guaranteed"]) await site.create(name, "qos/policies", { name });
  const add = (name: string, policy: string, type: string, fields: Record<string, unknown>) =>
    site.create(name, `qos/policies/@${policy}/${type}_rules`, fields);
  await add("out", "limited", "bandwidth_limit", { max_kbps: 5000, max_burst_kbps: 500 });
  await add("in", "limited", "bandwidth_limit", { max_kbps: 9000, direction: "ingress" });
  await add("mark", "limited", "dscp_marking", { dscp_mark: 26 });
  await add("least", "guaranteed", "minimum_bandwidth", { min_kbps: 1000 });
  await add("most", "guaranteed", "bandwidth_limit", { max_kbps: 4000, max_burst_kbps: 400 });

  await site.create("offices", "address-groups", { addresses: ["198.51.100.0/24", "2001:db8:aa::/48"] });
  await site.create("web", "security-groups", { name: "web" });
  await site.create("extra", "security-groups", { name: "extra" });
  await site.create("fast", "security-groups", { name: "fast", stateful: false });
  const ports = (port_range_min: number, port_range_max?: number) => ({ port_range_min, port_range_max });
  await rule(site, "ssh", "web", { protocol: "tcp", ...ports(22, 22), remote_ip_prefix: "192.0.2.7/24" });
  await rule(site, "range", "web", { protocol: "17", ...ports(5000, 5100), remote_group_id: "@fast" });
  await rule(site, "ping", "web", { protocol: "icmp", ...ports(8, 0), remote_address_group_id: "@offices" });
  await rule(site, "ping6", "web", {
    ethertype: "IPv6",
    protocol: "icmp",
    ...ports(128),
    remote_group_id: "@web",
  });
  await rule(site, "vrrp", "web", { protocol: "vrrp", remote_ip_prefix: "0.0.0.0/0" });
  await rule(site, "dccp", "web", { protocol: "dccp", ...ports(7, 9) });
  await rule(site, "sctp", "fast", {
    direction: "egress",
    ethertype: "IPv6",
    protocol: "sctp",
    remote_ip_prefix: "2001:db8::/32",
  });
}

async function networks(site: Builder): Promise<void> {
  const external = { "router:external": true };
  await network(site, "public", { ...external, ...provider("flat", "public") });
  await subnet(site, "public4", "public", "172.24.4.0/24", { enable_dhcp: false });
  await subnet(site, "public6", "public", "2001:db8:ffff::/64", { enable_dhcp: false });
  await network(site, "backup", { ...external, ...provider("flat", "backup"), qos_policy_id: "@limited" });
  await subnet(site, "backup4", "backup", "172.24.5.0/24", { enable_dhcp: false });
  await network(site, "overlay", external);
  await subnet(site, "overlay4", "overlay", "172.24.6.0/24");

  await network(site, "blue", { dns_domain: "blue.test." });
  await subnet(site, "blue4", "blue", "10.1.0.0/24", {
    dns_nameservers: ["10.1.0.53", "10.1.0.54"],
    host_routes: [{ destination: "192.168.0.0/16", nexthop: "10.1.0.254" }],
  });
  await subnet(site, "blue6", "blue", "2001:db8:1::/64", {
    ...ipv6("dhcpv6-stateful"),
    dns_nameservers: ["2001:db8::53"],
  });
  await site.create("scope", "address-scopes", { name: "scope", ip_version: 4 });
  await site.create("pool", "subnetpools", {
    name: "pool",
    prefixes: ["10.2.0.0/16"],
    address_scope_id: "@scope",
  });
  await network(site, "green", { qos_policy_id: "@limited", "provider:network_type": "vxlan" });
  await subnet(site, "green4", "green", "10.2.0.0/24", { subnetpool_id: "@pool" });
  await subnet(site, "green6", "green", "2001:db8:2::/64", ipv6("dhcpv6-stateless"));
  await network(site, "racks", provider("vlan", "public", 100));
  await subnet(site, "racks4", "racks", "10.3.0.0/24");
  await subnet(site, "racks6", "racks", "2001:db8:3::/64", ipv6("slaac"));
  await network(site, "island", { ...provider("vlan", "public", 101), qinq: true, mtu: 1400 });
  await subnet(site, "island4", "island", "10.4.0.0/24", { gateway_ip: null, dns_nameservers: ["0.0.0.0"] });
  await subnet(site, "island6", "island", "2001:db8:4::/64", ipv6("dhcpv6-stateful"));
  await network(site, "plain", { vlan_transparent: true, port_security_enabled: false });
  await subnet(site, "plain4", "plain", "10.5.0.0/24", { enable_dhcp: false });
  await network(site, "stretched");
  await site.create("stretch", "segments", {
    network_id: "@stretched",
    network_type: "vlan",
    physical_network: "public",
    segmentation_id: 102,
  });
}

async function routers(site: Builder): Promise<void> {
  const out = gateway("public", at("public4", "172.24.4.10"), at("public6", "2001:db8:ffff::10"));
  await site.create("edge", "routers", {
    name: "edge",
    external_gateway_info: { ...out, qos_policy_id: "@limited" },
  });
  for (const name of ["blue4", "blue6", "racks4", "racks6"])
    await join(site, "edge", { subnet_id: `@${name}` });
  await site.update("edge", { routes: [{ destination: "192.168.7.0/24", nexthop: "10.1.0.254" }] });

  await site.create("twin", "routers", {
    name: "twin",
    enable_default_route_ecmp: true,
    enable_default_route_bfd: true,
  });
  const external_gateways = [
    gateway("public", at("public4", "172.24.4.11")),
    gateway("backup", at("backup4", "172.24.5.11")),
  ];
  await site.send("PUT", "routers/@twin/add_external_gateways", { router: { external_gateways } });
  for (const name of ["green4", "green6"]) await join(site, "twin", { subnet_id: `@${name}` });

  const pinned = { ...gateway("overlay", at("overlay4", "172.24.6.10")), enable_snat: false };
  await site.create("inner", "routers", {
    name: "inner",
    admin_state_up: false,
    external_gateway_info: pinned,
  });
  await port(site, "leg", "plain", 10, [at("plain4", "10.5.0.9")]);
  await join(site, "inner", { port_id: "@leg" });
}

async function ports(site: Builder): Promise<void> {
  const guest = (device_id: string) => ({
    device_id,
    device_owner: "compute:nova",
    "binding:host_id": "compute-1",
  });
  await port(site, "vip", "blue", 11, [at("blue4", "10.1.0.100")]);
  await port(site, "one", "blue", 12, [at("blue4", "10.1.0.12"), at("blue6", "2001:db8:1::12")], {
    ...guest("first"),
    dns_name: "one",
    security_groups: ["@web"],
    allowed_address_pairs: [{ ip_address: "10.1.0.100" }, { ip_address: "10.9.0.0/16" }],
    extra_dhcp_opts: [
      option("bootfile-name", "boot/pxelinux.0"),
      option("ntp-server", "{10.1.0.7, 10.1.0.8}"),
      option("classless-static-route", "10.8.0.0/16,10.1.0.8"),
      option("26", "1300"),
      option("unheard-of", "1"),
      option("dns-server", "2001:db8::54", 6),
    ],
  });
  await port(site, "two", "blue", 13, [at("blue4", "10.1.0.13")], {
    ...guest("second"),
    dns_name: "two",
    security_groups: ["@web", "@extra"],
    qos_policy_id: "@limited",
    allowed_address_pairs: [{ ip_address: "10.1.0.100", mac_address: "00:00:5e:00:01:07" }],
  });
  await port(site, "static", "blue", 14, [at("blue4", "10.1.0.14")], {
    admin_state_up: false,
    extra_dhcp_opts: [option("dhcp_disabled", "true")],
  });
  await port(site, "open", "blue", 15, [at("blue4", "10.1.0.15")], { port_security_enabled: false });
  await port(site, "bare", "plain", 16, [at("plain4", "10.5.0.16")]);
  await port(site, "blank", "blue", 17, []);
  await port(site, "shaped", "green", 18, [at("green4", "10.2.0.18")]);
  await port(site, "queued", "racks", 19, [at("racks4", "10.3.0.19")], { qos_policy_id: "@guaranteed" });
  await port(site, "balancer", "blue", 20, [at("blue4", "10.1.0.20")], { name: "ovn-lb-vip-1" });
  await port(site, "vtep", "blue", 21, [], {
    "binding:profile": { "vtep-physical-switch": "top", "vtep-logical-switch": "blue" },
  });

  const metal = { "binding:vnic_type": "baremetal" };
  await port(site, "routed-machine", "racks", 22, [at("racks4", "10.3.0.22")], metal);
  await port(site, "machine", "island", 23, [at("island4", "10.4.0.23"), at("island6", "2001:db8:4::23")], {
    ...metal,
    extra_dhcp_opts: [
      option("tag:ipxe,67", "http://10.4.0.5/boot.ipxe"),
      option("tag:!ipxe,67", "snponly.efi"),
      ...["66", "150", "255"].map((code) => option(code, "10.4.0.5")),
      option("tag:ipxe6,59", "http://[2001:db8:4::5]/boot.ipxe", 6),
    ],
  });
  await port(site, "function", "racks", 24, [at("racks4", "10.3.0.24")], {
    "binding:vnic_type": "direct",
    "binding:profile": { capabilities: ["switchdev"] },
  });

  await port(site, "tagged", "green", 25, [at("green4", "10.2.0.25")]);
  await port(site, "parent", "racks", 26, [at("racks4", "10.3.0.26")]);
  const sub_ports = [{ port_id: "@tagged", segmentation_type: "vlan", segmentation_id: 7 }];
  await site.create("trunk", "trunks", { port_id: "@parent", sub_ports });
}

async function services(site: Builder): Promise<void> {
  const floating = (name: string, on: string, floating_ip_address: string, fields = {}) =>
    site.create(name, "floatingips", { floating_network_id: `@${on}`, floating_ip_address, ...fields });
  await floating("front", "public", "172.24.4.50", { port_id: "@one", qos_policy_id: "@limited" });
  await floating("roaming", "public", "172.24.4.51", { port_id: "@vip" });
  await floating("idle", "public", "172.24.4.52");
  await floating("shared", "public", "172.24.4.53");
  const forward = (
    name: string,
    protocol: string,
    external_port_range: string,
    internal_port_range: string,
  ) =>
    site.create(name, "floatingips/@shared/port_forwardings", {
      internal_port_id: "@two",
      internal_ip_address: "10.1.0.13",
      protocol,
      external_port_range,
      internal_port_range,
    });
  await forward("to-ssh", "tcp", "2222:2222", "22:22");
  await forward("to-web", "tcp", "8080:8080", "80:80");
  await forward("to-many", "udp", "5000:5002", "6000:6002");
  await forward("to-one", "tcp", "7000:7001", "70:70");

  const log = (name: string, fields: object) =>
    site.create(name, "log/logs", { resource_type: "security_group", ...fields });
  await log("web-log", { resource_id: "@web", event: "ALL" });
  await log("fast-log", { resource_id: "@fast", event: "ACCEPT" });
  await log("drop-log", { event: "DROP" });
}

async function build(site: Builder): Promise<void> {
  for (const part of [policies, networks, routers, ports, services]) await part(site);
}

async function change(site: Builder): Promise<void> {
  await site.update("racks", { name: "renamed", "provider:segmentation_id": 110 });
  await site.update("island", { mtu: 1380 });
  await site.update("public", { mtu: 1400 });
  await site.update("green", { qos_policy_id: null });
  await site.update("green4", {
    dns_nameservers: ["10.2.0.53"],
    host_routes: [{ destination: "10.7.0.0/16", nexthop: "10.2.0.7" }],
  });
  await site.update("plain4", { enable_dhcp: true });
  await site.update("overlay4", { enable_dhcp: false });
  await site.update("in", { max_kbps: 7000 });
  await site.send("PUT", "address-groups/@offices/add_addresses", { addresses: ["203.0.113.0/24"] });
  await site.send("PUT", "address-groups/@offices/remove_addresses", { addresses: ["198.51.100.0/24"] });
  await rule(site, "https", "web", { protocol: "tcp", port_range_min: 443, port_range_max: 443 });

  await site.update("one", {
    dns_name: "uno",
    security_groups: ["@fast"],
    allowed_address_pairs: [],
    extra_dhcp_opts: [option("26", null)],
  });
  await site.update("two", { "binding:profile": { migrating_to: "compute-2" }, qos_policy_id: null });
  await site.update("static", {
    admin_state_up: true,
    fixed_ips: [at("blue4", "10.1.0.41")],
    extra_dhcp_opts: [option("dhcp_disabled", null)],
  });
  await site.update("open", { port_security_enabled: true, security_groups: ["@web"] });
  // Neutron brings a port's own DHCP options up to date only when the port changes.
  for (const name of ["bare", "machine"]) await site.update(name, { name: "leased" });
  await site.send("PUT", "trunks/@trunk/remove_subports", { sub_ports: [{ port_id: "@tagged" }] });

  // Moved in one step, a distributed floating IP would keep its old QoS rows in Neutron.
  for (const port_id of [null, "@open"]) await site.update("front", { port_id });
  await site.update("roaming", { port_id: null });
  await site.update("to-ssh", { external_port: 2200 });
  await site.update("edge", {
    name: "rim",
    routes: [{ destination: "192.168.8.0/24", nexthop: "10.3.0.254" }],
  });
  await site.update("inner", {
    admin_state_up: true,
    external_gateway_info: { ...gateway("overlay", at("overlay4", "172.24.6.10")), enable_snat: true },
  });
  await site.send("PUT", "routers/@twin/remove_router_interface", { subnet_id: "@green6" });
  await site.remove("ssh", "mark", "to-many", "fast-log", "blank", "idle", "stretch");
}

async function tearDown(site: Builder): Promise<void> {
  await site.remove("to-ssh", "to-web", "to-one", "shared", "front", "web-log", "drop-log", "trunk");
  await site.remove("one", "two", "machine", "island", "fast", "ping", "offices");
  await site.send("PUT", "routers/@inner/remove_router_interface", { port_id: "@leg" });
  await site.remove("inner", "overlay", "bare", "plain4");
  await site.update("edge", { routes: [], external_gateway_info: null });
}

export const STAGES = { built: build, changed: change, "partly deleted": tearDown };
