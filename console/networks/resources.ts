/** What these pages read of Neutron's resources. Policy hides the optional attributes from some callers. */

import { groupBy } from "../../src/lists.ts";

export interface Owned {
  id: string;
  description: string;
  project_id: string;
  created_at: string;
}

export interface Named extends Owned {
  name: string;
}

export interface Network extends Named {
  status: string;
  admin_state_up: boolean;
  shared: boolean;
  mtu: number;
  port_security_enabled: boolean;
  "router:external": boolean;
  "provider:network_type"?: string | null;
  "provider:physical_network"?: string | null;
  "provider:segmentation_id"?: number | null;
}

export interface Subnet extends Named {
  network_id: string;
  ip_version: 4 | 6;
  cidr: string;
  gateway_ip: string | null;
  allocation_pools: { start: string; end: string }[];
  enable_dhcp: boolean;
  dns_nameservers: string[];
}

export interface FixedIp {
  subnet_id: string;
  ip_address: string;
}

/** As much of a port as lists of many need. */
export interface PortBrief {
  id: string;
  name: string;
  project_id: string;
  network_id: string;
  status: string;
  admin_state_up: boolean;
  device_id: string;
  device_owner: string;
  fixed_ips: FixedIp[];
}

export interface Port extends PortBrief, Named {
  mac_address: string;
  port_security_enabled: boolean;
  security_groups: string[];
  allowed_address_pairs: { ip_address: string }[];
  "binding:vnic_type": string;
  "binding:host_id"?: string;
  "binding:vif_type"?: string;
}

export interface Gateway {
  network_id: string;
  external_fixed_ips: FixedIp[];
}

export interface Router extends Named {
  status: string;
  admin_state_up: boolean;
  external_gateway_info: (Gateway & { enable_snat: boolean }) | null;
  external_gateways: Gateway[];
  routes: { destination: string; nexthop: string }[];
}

export interface FloatingIp extends Owned {
  status: string;
  floating_ip_address: string;
  floating_network_id: string;
  port_id: string | null;
  fixed_ip_address: string | null;
  port_details: { name: string } | null;
  port_forwardings?: unknown[];
}

export interface Rule {
  id: string;
  description: string | null;
  direction: "ingress" | "egress";
  ethertype: "IPv4" | "IPv6";
  protocol: string | null;
  /** For ICMP, these two are the type and the code. */
  port_range_min: number | null;
  port_range_max: number | null;
  remote_ip_prefix: string | null;
  remote_group_id: string | null;
  remote_address_group_id: string | null;
}

export interface SecurityGroup extends Named {
  stateful: boolean;
  shared: boolean;
  security_group_rules: Rule[];
}

export interface Availability {
  subnet_ip_availability: {
    subnet_id: string;
    ip_availability_details: { used_ips_in_allocation_pool: number };
  }[];
}

/** Neutron's names are optional. */
export const nameOf = ({ id, name }: { id: string; name: string }): string => name || `(${id.slice(0, 8)})`;

export const addressesOf = ({ fixed_ips }: Pick<PortBrief, "fixed_ips">): string[] =>
  fixed_ips.map((each) => each.ip_address);

/** A function from a key to the items that have it. */
export function grouped<Item>(items: Item[], by: (item: Item) => string): (key: string) => Item[] {
  const groups = groupBy(items, by);
  return (key) => groups.get(key) ?? [];
}

export const outsideAddressesOf = ({ external_gateways }: Router): string[] =>
  addressesOf({ fixed_ips: external_gateways.flatMap((gateway) => gateway.external_fixed_ips) });
