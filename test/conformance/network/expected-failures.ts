/** The tests that Rackwire is known to fail. Neutron with OVN passes none but five of the first group. */
const REASONS: Record<string, string[]> = {
  "it needs an agent, and no OVN is attached": [
    "test_delete_agent_negative",
    "test_list_agent",
    "test_list_agents_non_admin",
    "test_show_agent",
    "test_update_agent_description",
    "test_update_agent_status",
  ].map((test) => `admin.test_agent_management.AgentManagementTestJSON.${test}`),
  "it needs an L3 agent, which OVN does not have": [
    "admin.test_l3_agent_scheduler.L3AgentSchedulerTestJSON.test_add_list_remove_router_on_l3_agent",
    "admin.test_l3_agent_scheduler.L3AgentSchedulerTestJSON.test_list_routers_on_l3_agent",
  ],
  "it is not meant for OVN, and would skip if it saw an OVN agent": [
    "admin.test_routers_ha.RoutersTestHA.test_delete_ha_router_keeps_ha_network_segment_data",
    "admin.test_routers_ha.RoutersTestHA.test_legacy_router_creation",
    "admin.test_routers_ha.RoutersTestHA.test_legacy_router_update_to_ha",
    "test_revisions.TestRevisions.test_update_router_extra_attributes_bumps_revision",
  ],
  "it makes its class's eleventh router, and the quota is ten": [
    "test_routers.RoutersIpV6Test.test_update_router_set_gateway_without_snat",
    "test_routers.RoutersTest.test_update_router_set_gateway_without_snat",
  ],
  "it needs a minimum packet rate, which OVN does not support": [
    "admin.test_ports.PortTestCasesResourceRequest.test_port_resource_request_min_bw_and_min_pps",
  ],
  "it expects a project's networks to be VXLAN, and they are Geneve": [
    "admin.test_network_segment_range.NetworkSegmentRangeTestJson.test_create_network_with_project_specific_network_segment_range",
  ],
};

export const EXPECTED_FAILURES: Record<string, string> = Object.fromEntries(
  Object.entries(REASONS).flatMap(([reason, tests]) =>
    tests.map((test) => [`neutron_tempest_plugin.api.${test}`, reason]),
  ),
);
