/** The bare metal API under ironic-tempest-plugin and three stock clients. */
import type { Check } from "../check.ts";
import { runClients } from "../clients.ts";
import { reportOutcomes } from "../outcomes.ts";
import { OVN_PACKAGES, startRackwireWithOvn } from "../ovn.ts";
import { SOURCES_IN_ROOT } from "../sandbox.ts";
import { runTempest, TEMPEST_PACKAGES, type TempestPlugin } from "../tempest.ts";

const PLUGIN: TempestPlugin = {
  name: "ironic_tempest_plugin",
  services: ["ironic", "neutron"],
  sections: {
    enforce_scope: { ironic: true },
    compute: { build_timeout: 60 },
    baremetal: {
      min_microversion: "1.1",
      max_microversion: "latest",
      enabled_hardware_types: "fake-hardware,ipmi,redfish",
      enabled_console_interfaces: "fake,fake-graphical,no-console",
    },
  },
};

const SCRIPTS = `${SOURCES_IN_ROOT}/baremetal/clients`;
const CLIENTS = {
  ironicclient: ["bash", `${SCRIPTS}/ironicclient.sh`],
  openstacksdk: ["python3", `${SCRIPTS}/sdk.py`],
  ansible: ["ansible-playbook", `${SCRIPTS}/ansible.yaml`],
};

const EXPECTED_FAILURES: Record<string, string> = {
  "ironic_tempest_plugin.tests.api.admin.test_nodes.TestNodeGraphicalConsole.test_graphical_console_connection":
    "it needs a VNC proxy",
};

export default {
  packages: [
    ...TEMPEST_PACKAGES,
    ...OVN_PACKAGES,
    "ironic-tempest-plugin",
    "python3-ironicclient",
    "python3-openstacksdk",
    "ansible",
  ],
  async run(sandbox, { only }) {
    const url = await startRackwireWithOvn(sandbox, []);
    const outcomes = [
      ...(await runTempest(sandbox, url, PLUGIN, only)),
      ...(await runClients(sandbox, url, CLIENTS, only)),
    ];
    return reportOutcomes(sandbox, outcomes, EXPECTED_FAILURES);
  },
} satisfies Check;
