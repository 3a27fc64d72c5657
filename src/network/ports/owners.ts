/** The values of `device_owner` that have a meaning to the API. */
export const Owner = {
  dhcp: "network:dhcp",
  metadata: "network:distributed",
  routed: "network:routed",
  routerInterface: "network:router_interface",
  routerGateway: "network:router_gateway",
  floatingIp: "network:floatingip",
} as const;

export const ROUTER_INTERFACE_OWNERS: string[] = [
  Owner.routerInterface,
  "network:ha_router_replicated_interface",
  "network:router_interface_distributed",
  "network:router_centralized_snat",
];

/** Such ports keep neither a network nor a subnet from being deleted. */
export const DISPENSABLE_OWNERS: string[] = [Owner.dhcp, Owner.metadata, "network:floatingip_agent_gateway"];

export const isRouterInterface = (owner: string): boolean => ROUTER_INTERFACE_OWNERS.includes(owner);

export const isRouterPort = (owner: string): boolean =>
  isRouterInterface(owner) || owner === Owner.routerGateway;

/** The network's own equipment, which is trusted and never filtered. */
export const isNetworkDevice = (owner: string): boolean => owner.startsWith("network:");
