/** The network API under tempest's own tests, neutron-tempest-plugin, OpenTofu and the openstack command. */
import type { Check } from "../check.ts";
import { adminEnvironment, runClients } from "../clients.ts";
import { reportOutcomes } from "../outcomes.ts";
import { northdFailure, OVN_PACKAGES, startRackwireWithOvn } from "../ovn.ts";
import { type Sandbox, SOURCES_IN_ROOT } from "../sandbox.ts";
import { runTempest, TEMPEST_PACKAGES, type TempestPlugin } from "../tempest.ts";
import { EXPECTED_FAILURES } from "./expected-failures.ts";
import { provideOpenTofu } from "./opentofu.ts";

const SOURCES = `${SOURCES_IN_ROOT}/network`;
/** The one that the plugin's tests expect. */
const DNS_DOMAIN = "openstackgate.local.";

const CLIENTS = {
  opentofu: ["bash", `${SOURCES}/clients/opentofu.sh`],
  openstackclient: ["bash", `${SOURCES}/clients/openstackclient.sh`],
};

const pluginFor = (sandbox: Sandbox): TempestPlugin => ({
  name: "neutron_tempest_plugin",
  services: ["neutron"],
  suite: `${SOURCES}/suite`,
  workers: 4,
  sections: {
    enforce_scope: { neutron: true },
    network: { public_network_id: sandbox.read("public-id.txt").trim() },
    "network-feature-enabled": {
      api_extensions: sandbox.read("extensions.txt").trim(),
      ipv6_subnet_attributes: true,
      port_security: true,
    },
    neutron_plugin_options: {
      available_type_drivers: "geneve,flat,vlan,vxlan",
      provider_vlans: "public",
      create_shared_resources: true,
    },
  },
});

export default {
  packages: [
    ...TEMPEST_PACKAGES,
    ...OVN_PACKAGES,
    "neutron-tempest-plugin",
    "python3-openstackclient",
    "python3-openstacksdk",
  ],
  prepare: provideOpenTofu,
  async run(sandbox, { only }) {
    const url = await startRackwireWithOvn(sandbox, ["--dns-domain", DNS_DOMAIN]);
    await sandbox.run(
      "public-network",
      ["bash", `${SOURCES}/public-network.sh`],
      adminEnvironment(url, "project"),
    );
    const outcomes = [
      ...(await runClients(sandbox, url, CLIENTS, only, "project")),
      ...(await runTempest(sandbox, url, pluginFor(sandbox), only)),
      ...(await northdFailure(sandbox)),
    ];
    return reportOutcomes(sandbox, outcomes, EXPECTED_FAILURES);
  },
} satisfies Check;
