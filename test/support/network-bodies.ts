/**
 * Full bodies for the network API's writes, so that there is much to spoil. Each gets the objects so far by
 * their kind's name, and a `serial` and a `uuid` that no other body gets.
 */

const renamed = () => ({ name: "changed" });
const described = () => ({ description: "changed" });
const octets = ({ serial }) => `${serial >> 8}.${serial & 255}`;
const routes = [{ destination: "192.0.2.0/24", nexthop: "10.1.0.200" }];
const gateway = (made) => ({
  network_id: made.outside,
  external_fixed_ips: [{ subnet_id: made.outsideSubnet }],
});
const subports = (port_id, segmentation_id) => [{ port_id, segmentation_type: "vlan", segmentation_id }];
const match = ({ serial }) => ({
  direction: "ingress",
  ethertype: "IPv4",
  protocol: "tcp",
  port_range_min: serial,
  port_range_max: serial,
});
const portOptions = (made) => ({
  security_groups: [made["security-groups"]],
  fixed_ips: [{ subnet_id: made.insideSubnet }],
  allowed_address_pairs: [{ ip_address: "192.0.2.0/24", mac_address: "fa:16:3e:00:00:01" }],
  extra_dhcp_opts: [{ opt_name: "mtu", opt_value: "1400", ip_version: 4 }],
});
const subnetOptions = () => ({ dns_nameservers: ["192.0.2.53"], host_routes: routes, service_types: [] });

/** A kind that belongs to a project. */
const owned = (create, update = renamed, more = {}) => ({
  create: (made) => ({ project_id: made.project, ...create(made) }),
  update,
  ...more,
});
const tagged = { tagged: true };
const qosRule = (fields) => ({ under: "qos/policies/:id/", create: () => fields, update: () => fields });

/** By the last word of their path, in the order of their making. */
export const KINDS = {
  networks: owned(
    () => ({ name: "n", mtu: 1400, dns_domain: "example.org." }),
    () => ({ mtu: 1380, admin_state_up: true }),
    tagged,
  ),
  segments: {
    create: (made) => ({ network_id: made.networks, network_type: "vxlan", segmentation_id: made.serial }),
    update: renamed,
  },
  "network-segment-ranges": owned(
    ({ serial }) => ({
      shared: false,
      network_type: "vxlan",
      minimum: 9000 + serial,
      maximum: 9000 + serial,
    }),
    renamed,
    tagged,
  ),
  "rbac-policies": owned(
    (made) => ({
      object_type: "network",
      object_id: made.networks,
      action: "access_as_shared",
      target_tenant: made.uuid,
    }),
    ({ uuid }) => ({ target_tenant: uuid }),
  ),
  "address-scopes": owned(() => ({ ip_version: 4 })),
  subnetpools: owned(
    (made) => ({
      name: "p",
      prefixes: [`11.${octets(made)}.0/24`],
      default_prefixlen: 28,
      address_scope_id: made["address-scopes"],
    }),
    () => ({ default_prefixlen: 27, default_quota: 256 }),
    tagged,
  ),
  subnets: owned(
    (made) => ({
      network_id: made.networks,
      ip_version: 4,
      cidr: `12.${octets(made)}.0/24`,
      allocation_pools: [{ start: `12.${octets(made)}.10`, end: `12.${octets(made)}.99` }],
      ...subnetOptions(),
    }),
    subnetOptions,
    tagged,
  ),
  "address-groups": owned(() => ({ addresses: ["192.0.2.0/24"] })),
  "security-groups": owned(() => ({ name: "g", stateful: true }), renamed, tagged),
  "security-group-rules": owned((made) => ({
    ...match(made),
    security_group_id: made["security-groups"],
    remote_address_group_id: made["address-groups"],
  })),
  "default-security-group-rules": {
    create: (made) => ({
      ...match(made),
      remote_ip_prefix: "192.0.2.0/24",
      used_in_default_sg: false,
      used_in_non_default_sg: true,
    }),
  },
  "security-groups-default-statefulness": owned(
    () => ({ stateful: true }),
    () => ({ stateful: false }),
  ),
  policies: owned(() => ({ name: "q" }), renamed, { ...tagged, under: "qos/" }),
  "bandwidth-limit-rules": qosRule({ max_kbps: 5000, max_burst_kbps: 10, direction: "egress" }),
  "dscp-marking-rules": qosRule({ dscp_mark: 8 }),
  "minimum-bandwidth-rules": qosRule({ min_kbps: 100, direction: "egress" }),
  "minimum-packet-rate-rules": qosRule({ min_kpps: 10, direction: "egress" }),
  "packet-rate-limit-rules": qosRule({ max_kpps: 500, direction: "egress" }),
  ports: owned(
    (made) => ({
      network_id: made.inside,
      device_owner: "compute:nova",
      "binding:host_id": "host",
      ...portOptions(made),
    }),
    portOptions,
    tagged,
  ),
  trunks: owned((made) => ({ port_id: made.parent, sub_ports: subports(made.subport, 7) }), renamed, tagged),
  logs: owned(
    (made) => ({
      resource_type: "security_group",
      resource_id: made["security-groups"],
      target_id: made.ports,
    }),
    renamed,
    { under: "log/" },
  ),
  flavors: { create: () => ({ service_type: "L3_ROUTER_NAT" }), update: renamed },
  "service-profiles": {
    create: () => ({ driver: "neutron.services.ovn_l3.service_providers.ovn.OvnDriver" }),
    update: described,
  },
  agents: { update: described },
  routers: owned(
    (made) => ({ external_gateway_info: gateway(made) }),
    (made) => ({ external_gateway_info: gateway(made), routes }),
    tagged,
  ),
  floatingips: owned((made) => ({ floating_network_id: made.outside }), described, tagged),
  "port-forwardings": {
    under: "floatingips/:id/",
    create: ({ target, serial }) => ({
      internal_port_id: target,
      internal_ip_address: "10.1.0.10",
      protocol: "tcp",
      internal_port: serial,
      external_port_range: `${serial}:${serial}`,
    }),
    update: ({ serial }) => ({ protocol: "udp", external_port: serial }),
  },
};

const gateways = (made) => ({ router: { external_gateways: [gateway(made)] } });

/** Whole bodies, by the last word or two of their path. */
export const ACTIONS = {
  tags: () => ({ tags: ["red", "green"] }),
  quotas: () => ({ quota: { network: 1000, force: true } }),
  bindings: () => ({ binding: { host: "host", vnic_type: "normal" } }),
  activate: () => undefined,
  "flavors/service-profiles": (made) => ({ service_profile: { id: made.spareProfile } }),
  "dhcp-networks": (made) => ({ network_id: made.networks }),
  "l3-routers": (made) => ({ router_id: made.routers, ha_chassis_priority: made.serial }),
  "add-prefixes": () => ({ prefixes: ["13.0.0.0/16"] }),
  "remove-prefixes": () => ({ prefixes: ["13.0.0.0/24"] }),
  "onboard-network-subnets": (made) => ({ network_id: made.spare }),
  "add-addresses": (made) => ({ addresses: [`14.${octets(made)}.0/24`] }),
  "remove-addresses": () => ({ addresses: ["192.0.2.0/24"] }),
  "add-subports": (made) => ({ sub_ports: subports(made.sparePort, 8) }),
  "remove-subports": (made) => ({ sub_ports: [{ port_id: made.sparePort }] }),
  "add-extraroutes": () => ({ router: { routes } }),
  "remove-extraroutes": () => ({ router: { routes } }),
  "add-external-gateways": gateways,
  "update-external-gateways": gateways,
  "remove-external-gateways": (made) => ({ router: { external_gateways: [{ network_id: made.outside }] } }),
  "add-router-interface": (made) => ({ subnet_id: made.spareSubnet }),
  "remove-router-interface": (made) => ({ subnet_id: made.spareSubnet }),
};
