/**
 * The default policy of the network API, under upstream's rule names. Upstream takes only project-scoped
 * tokens. Here the system's admin may do what any admin may, and the system's reader may read everything.
 */
import { defineRules } from "../policy/access.ts";

const own = (role: string) => `(role:${role} and project_id:%(project_id)s)`;

const aliases = {
  context_with_global_access: "role:reader and system_scope:all",
  context_is_admin: "role:admin",
  service_api: "role:service",
  admin_or_owner: "rule:context_is_admin or rule:owner",
  context_is_advsvc: "role:advsvc",
  admin_or_network_owner: "rule:context_is_admin or project_id:%(network:project_id)s",
  admin_owner_or_network_owner: "rule:owner or rule:admin_or_network_owner",
  network_owner: "project_id:%(network:project_id)s",
  admin_only: "rule:context_is_admin",
  regular_user: "",
  shared: "field:networks:shared=True",
  default: "rule:admin_or_owner",
  admin_or_ext_parent_owner: "rule:context_is_admin or project_id:%(ext_parent:project_id)s",
  ext_parent_owner: "project_id:%(ext_parent:project_id)s",
  sg_owner: "project_id:%(security_group:project_id)s",
  shared_address_groups: "field:address_groups:shared=True",
  shared_address_scopes: "field:address_scopes:shared=True",
  external: "field:networks:router:external=True",
  network_device: "field:port:device_owner=~^network:",
  compute_device: "field:port:device_owner=~^compute:",
  baremetal_device: "field:port:device_owner=~^baremetal:",
  manila_device: "field:port:device_owner=~^manila:",
  admin_or_data_plane_int: "rule:context_is_admin or role:data_plane_integrator",
  shared_qos_policy: "field:policies:shared=True",
  restrict_wildcard:
    "(not field:rbac_policy:target_tenant=* and not field:rbac_policy:target_project=*) or rule:admin_only",
  admin_or_sg_owner: "rule:context_is_admin or project_id:%(security_group:project_id)s",
  admin_owner_or_sg_owner: "rule:owner or rule:admin_or_sg_owner",
  shared_security_group: "field:security_groups:shared=True",
  rule_default_sg: "field:security_group_rules:belongs_to_default_sg=True",
  external_network: "field:subnets:router:external=True",
  shared_subnetpools: "field:subnetpools:shared=True",
};

/** A rule, and the names that have it. `create|update_port` stands for two names. */
const actions: [string, string][] = [
  [
    `rule:admin_only or ${own("member")}`,
    `create|update|delete_address_group add|remove_addresses create|update|delete_address_scope
    delete_auto_allocated_topology create|update|delete_floatingip create|update_floatingip:router_id
    create|update|delete_floatingip:tags create|update|delete_local_ip create|update|delete_ndp_proxy
    create|update|delete_network create|update_network:port_security_enabled
    create|update|delete_network:tags create|update_port:pvlan_type create|update_port:pvlan_community
    create|update_network:pvlan create|update|delete_rbac_policy create|update|delete_router
    create|update_router:external_gateway_info create|update_router:external_gateway_info:network_id
    create|update|delete_router:tags add|remove_router_interface add|remove_extraroutes
    add|update|remove_external_gateways add|update|remove_external_gateways:external_gateways
    add|update_external_gateways:external_gateways:network_id create|update|delete_security_group
    create|update|delete_security_group:tags create|update|delete_subnetpool
    create|update|delete_subnetpool:tags onboard_network_subnets add|remove_prefixes
    create|update|delete_trunk create|update|delete_trunk:tags add|remove_subports`,
  ],
  [`rule:admin_only or ${own("reader")} or rule:shared_address_groups`, "get_address_group"],
  [
    "rule:admin_only",
    `create|update_address_scope:shared create|get|update|delete_agent create|delete_dhcp-network
    get_dhcp-networks create|update|delete_l3-router get_l3-routers get_dhcp-agents get_l3-agents
    create|delete_default_security_group_rule create_router:evpn_vni create|update|delete_flavor
    create|get|update|delete_service_profile create|delete_flavor_service_profile
    create|update_network:shared create|update_network:router:external create|update_network:is_default
    create|get|update_network:segments create|get|update_network:provider:network_type
    create|get|update_network:provider:physical_network create|get|update_network:provider:segmentation_id
    create|get|update|delete_network_segment_range create|get|update|delete_network_segment_range:tags
    create|get|update_port:hints create|get|update_port:trusted get_port:resource_request
    update|delete_quota create|get|update_router:distributed create|get|update_router:ha
    create|update_router:external_gateway_info:enable_snat
    create|update_router:external_gateway_info:external_fixed_ips
    create|update_router:enable_default_route_bfd create|update_router:enable_default_route_ecmp
    add|update_external_gateways:external_gateways:enable_snat
    add|update_external_gateways:external_gateways:external_fixed_ips create|get|update|delete_segment
    create|get|update|delete_segments_tags create|get|update_subnet:segment_id
    update_subnet:leak_routes create_subnetpool:shared
    create|update_subnetpool:is_default`,
  ],
  [`rule:admin_only or ${own("reader")} or rule:shared_address_scopes`, "get_address_scope"],
  [
    `rule:admin_only or ${own("reader")}`,
    `get_auto_allocated_topology get_router:evpn_vni get_flavor_service_profile get_floatingip
    get_floatingip:tags get_floatingip_pool get_local_ip get_metering_label get_metering_label_rule
    get_ndp_proxy get_port:pvlan_type get_port:pvlan_community get_network:pvlan get_rbac_policy
    get_router get_router:tags get_security_groups_default_statefulness get_trunk get_trunk:tags
    get_subports`,
  ],
  // Upstream declares these for admins, but never applies them, and clients rely on that.
  ["@", "create|update_subnet:service_types"],
  [
    "role:reader",
    "get_availability_zone get_default_security_group_rule get_flavor get_rule_type get_service_provider",
  ],
  [
    `rule:admin_only or ${own("manager")}`,
    `create_floatingip:floating_ip_address get_loggable_resource create|get|update|delete_log
    create|delete_metering_label create|delete_metering_label_rule create|update|delete_policy
    create|update|delete_policy:tags get_quota create|update|delete_security_groups_default_statefulness`,
  ],
  [
    "rule:admin_only or (role:member and rule:ext_parent_owner)",
    `create|update|delete_floatingip_port_forwarding create|update|delete_router_conntrack_helper
    create|delete_local_ip_port_association`,
  ],
  [
    "rule:admin_only or (role:reader and rule:ext_parent_owner)",
    `get_floatingip_port_forwarding get_router_conntrack_helper get_local_ip_port_association
    get_policy_bandwidth_limit_rule get_policy_packet_rate_limit_rule get_policy_dscp_marking_rule
    get_policy_minimum_bandwidth_rule get_policy_minimum_packet_rate_rule get_alias_bandwidth_limit_rule
    get_alias_dscp_marking_rule get_alias_minimum_bandwidth_rule`,
  ],
  [
    `rule:admin_only or ${own("reader")} or rule:service_api or rule:shared or rule:external or rule:context_is_advsvc`,
    "get_network",
  ],
  [
    `rule:admin_only or ${own("reader")} or rule:shared or rule:external or rule:context_is_advsvc`,
    "get_network:tags",
  ],
  [
    "rule:admin_only or rule:service_api",
    `get_network_ip_availability get_port_binding create|get|update_port:binding:host_id
    get_port:binding:vif_type get_port:binding:vif_details get_port:binding:profile`,
  ],
  ["rule:service_api", "create|delete_port_binding activate create|update_port:binding:profile"],
  [
    "rule:admin_only or rule:service_api or role:member and rule:network_owner or rule:shared",
    "create_port create_port:fixed_ips create|update_port:fixed_ips:subnet_id",
  ],
  [
    `rule:admin_only or ${own("member")} or rule:service_api`,
    "create|update_port:device_id create_port:binding:vnic_type",
  ],
  [
    "not rule:network_device or rule:admin_only or rule:service_api or role:member and rule:network_owner",
    "create|update_port:device_owner",
  ],
  [
    "rule:admin_only or rule:service_api or role:member and rule:network_owner",
    `create_port:mac_address create|update_port:fixed_ips:ip_address
    create|update_port:port_security_enabled update_port:fixed_ips`,
  ],
  [
    "rule:admin_only or (role:member and rule:network_owner) or rule:service_api",
    `create|update_port:allowed_address_pairs create|update_port:allowed_address_pairs:mac_address
    create|update_port:allowed_address_pairs:ip_address`,
  ],
  [`rule:admin_only or ${own("member")} or rule:context_is_advsvc`, "create|update_port:tags"],
  [
    `rule:admin_only or rule:service_api or role:reader and rule:network_owner or ${own("reader")}`,
    "get_port",
  ],
  [
    `rule:context_is_advsvc or rule:admin_only or (role:reader and rule:network_owner) or ${own("reader")}`,
    "get_port:tags",
  ],
  [`rule:admin_only or rule:service_api or ${own("member")}`, "update_port update_port:binding:vnic_type"],
  ["rule:admin_only or rule:service_api or role:manager and rule:network_owner", "update_port:mac_address"],
  ["rule:admin_only or role:data_plane_integrator", "update_port:data_plane_status"],
  [
    `rule:admin_only or rule:service_api or (service_roles:service and (role:member and rule:network_owner or ${own("member")})) or (not rule:compute_device and not rule:baremetal_device and not rule:manila_device and (role:member and rule:network_owner or ${own("member")}))`,
    "delete_port",
  ],
  [
    `rule:context_is_advsvc or ${own("member")} or rule:admin_only or (role:member and rule:network_owner)`,
    "delete_port:tags",
  ],
  [`rule:admin_only or ${own("reader")} or rule:shared_qos_policy`, "get_policy get_policy:tags"],
  [
    "rule:admin_only or (role:manager and rule:ext_parent_owner)",
    `create|update|delete_policy_bandwidth_limit_rule create|update|delete_policy_packet_rate_limit_rule
    create|update|delete_policy_dscp_marking_rule create|update|delete_policy_minimum_bandwidth_rule
    create|update|delete_policy_minimum_packet_rate_rule update|delete_alias_bandwidth_limit_rule
    update|delete_alias_dscp_marking_rule update|delete_alias_minimum_bandwidth_rule`,
  ],
  ["rule:get_policy_minimum_packet_rate_rule", "get_alias_minimum_packet_rate_rule"],
  ["rule:update_policy_minimum_packet_rate_rule", "update_alias_minimum_packet_rate_rule"],
  ["rule:delete_policy_minimum_packet_rate_rule", "delete_alias_minimum_packet_rate_rule"],
  [
    "rule:admin_only or (not field:rbac_policy:target_tenant=* and not field:rbac_policy:target_project=*)",
    "create|update_rbac_policy:target_tenant",
  ],
  ["rule:admin_only or not field:rbac_policy:target_project=*", "create|update_rbac_policy:target_project"],
  [`rule:admin_only or rule:service_api or ${own("reader")}`, "create_default_security_group"],
  [
    `rule:admin_only or ${own("reader")} or rule:shared_security_group`,
    "get_security_group get_security_group:tags",
  ],
  ["rule:admin_only or (role:member and rule:sg_owner)", "create|delete_security_group_rule"],
  ["rule:admin_only or (role:reader and rule:sg_owner)", "get_security_group_rule"],
  ["rule:admin_only or (role:member and rule:network_owner)", "create_subnet"],
  [
    `${own("member")} or rule:admin_only or (role:member and rule:network_owner)`,
    "create|update|delete_subnet:tags update|delete_subnet",
  ],
  [
    `${own("reader")} or rule:shared or rule:external_network or rule:admin_only or (role:reader and rule:network_owner) or rule:service_api`,
    "get_subnet",
  ],
  [
    `${own("reader")} or rule:shared or rule:external_network or rule:admin_only or (role:reader and rule:network_owner)`,
    "get_subnet:tags",
  ],
  [`rule:admin_only or ${own("reader")} or rule:shared_subnetpools`, "get_subnetpool get_subnetpool:tags"],
];

const spelledOut = (names: string) =>
  names.split(/\s+/).flatMap((name) => {
    const [verbs = "", rest = ""] = name.split(/(_.*)/);
    return verbs.split("|").map((verb) => verb + rest);
  });

const scopes = ["system", "project"] as const;
const isRead = (name: string) => name.startsWith("get_");

export const networkRules = defineRules([
  ...Object.entries(aliases).map(([name, rule]) => ({ rule, alias: true, names: [name] })),
  {
    rule: "project_id:%(project_id)s",
    alias: true,
    fixed: "an override of this name belongs to the identity API",
    names: ["owner"],
  },
  { rule: "@", scopes, names: ["get_extension"] },
  ...actions.flatMap(([rule, written]) => {
    const names = spelledOut(written);
    return [
      { rule, scopes, names: names.filter((name) => !isRead(name)) },
      { rule: `rule:context_with_global_access or ${rule}`, scopes, names: names.filter(isRead) },
    ];
  }),
]);
