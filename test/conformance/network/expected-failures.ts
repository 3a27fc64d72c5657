/** The tests that Rackwire is known to fail, each with its reason. */
const PLUGIN = "neutron_tempest_plugin.api";

const failing = (reason: string, classes: string[], tests: string[]) =>
  classes.flatMap((name) => tests.map((test) => [`${name}.${test}`, reason]));

export const EXPECTED_FAILURES: Record<string, string> = Object.fromEntries([
  ...failing(
    "it needs an agent, and no OVN is attached",
    [`${PLUGIN}.admin.test_agent_management.AgentManagementTestJSON`],
    [
      "test_delete_agent_negative",
      "test_list_agent",
      "test_list_agents_non_admin",
      "test_show_agent",
      "test_update_agent_status",
    ],
  ),
]);
