/** The tests that Rackwire is known to fail. Neutron with OVN passes none of them. */
const REASONS: Record<string, string[]> = {
  "it needs an L3 agent, which OVN does not have": [
    "admin.test_l3_agent_scheduler.L3AgentSchedulerTestJSON.test_add_list_remove_router_on_l3_agent",
    "admin.test_l3_agent_scheduler.L3AgentSchedulerTestJSON.test_list_routers_on_l3_agent",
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
