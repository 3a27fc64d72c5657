/** Every table, for drizzle-kit. After changing a definition, `npm run migration` writes its migration. */
import { allocations } from "./baremetal/allocations/store.ts";
import { biosSettings } from "./baremetal/bios/store.ts";
import { chassis } from "./baremetal/chassis/store.ts";
import { deployTemplates } from "./baremetal/deploy-templates/store.ts";
import { firmwareComponents } from "./baremetal/firmware/store.ts";
import { history } from "./baremetal/history/store.ts";
import { inspectionRules } from "./baremetal/inspection-rules/store.ts";
import { nodes } from "./baremetal/nodes/store.ts";
import { portgroups } from "./baremetal/portgroups/store.ts";
import { ports } from "./baremetal/ports/store.ts";
import { runbooks } from "./baremetal/runbooks/store.ts";
import { volumeConnectors, volumeTargets } from "./baremetal/volumes/store.ts";
import { bridges } from "./bridges/store.ts";
import { clusters } from "./cluster/config/store.ts";
import { filterRules } from "./cluster/filters/store.ts";
import { groups } from "./cluster/groups/store.ts";
import { chores, hosts } from "./cluster/hosts/store.ts";
import { instances } from "./cluster/instances/store.ts";
import { jobs } from "./cluster/jobs/store.ts";
import { networks as clusterNetworks } from "./cluster/networks/store.ts";
import { nodes as clusterNodes } from "./cluster/nodes/store.ts";
import { rapiUsers } from "./cluster/users/store.ts";
import { applicationCredentials } from "./identity/application-credentials/store.ts";
import { endpoints, regions, services } from "./identity/catalogue/store.ts";
import { domains, projects, roles, users } from "./identity/directory/store.ts";
import { addressGroups } from "./network/address-groups/store.ts";
import { addressScopes } from "./network/address-scopes/store.ts";
import { agents } from "./network/agents/store.ts";
import { flavors, serviceProfiles } from "./network/flavors/store.ts";
import { floatingIps } from "./network/floating-ips/store.ts";
import { logs } from "./network/logs/store.ts";
import { switchPlugs } from "./network/machines/store.ts";
import { networks } from "./network/networks/store.ts";
import { attachments } from "./network/ovn/store.ts";
import { inactiveBindings } from "./network/port-bindings/store.ts";
import { portForwardings } from "./network/port-forwardings/store.ts";
import { ports as networkPorts } from "./network/ports/store.ts";
import { qosPolicies } from "./network/qos/store.ts";
import { rbacPolicies } from "./network/rbac/store.ts";
import { routers } from "./network/routers/store.ts";
import {
  defaultRules,
  defaultStatefulness,
  securityGroupRules,
  securityGroups,
} from "./network/security-groups/store.ts";
import { segmentRanges } from "./network/segment-ranges/store.ts";
import { segments } from "./network/segments/store.ts";
import { subnetPools } from "./network/subnetpools/store.ts";
import { subnets } from "./network/subnets/store.ts";
import { topologies } from "./network/topologies/store.ts";
import { trunks } from "./network/trunks/store.ts";

export { transfers } from "./backup/store.ts";
export { fences } from "./bridges/store.ts";
export { changeLog, supersededRequests } from "./changelog/store.ts";
export { restarts, sightings } from "./cluster/hosts/store.ts";
export { claims } from "./cluster/instances/store.ts";
export { guardTable } from "./db/change.ts";
export { epochs } from "./epoch/store.ts";
export { idempotencyKeys } from "./idempotency/store.ts";
export { assignments, implications } from "./identity/assignments/store.ts";
export { htpasswdTable } from "./identity/htpasswd/store.ts";
export { seeds } from "./identity/seed-store.ts";
export { revocations } from "./identity/tokens/store.ts";
export { flavorProfiles } from "./network/flavors/store.ts";
export { ipAllocations } from "./network/ipam/store.ts";
export { externalChassis, prunedHours } from "./network/ovn/store.ts";
export {
  bandwidthLimitTable,
  dscpMarkingTable,
  minimumBandwidthTable,
  minimumPacketRateTable,
  packetRateLimitTable,
  qosBindingTable,
} from "./network/qos/store.ts";
export { quotaTable, tallyTable } from "./network/quotas/store.ts";
export { routerChassis, routerPorts } from "./network/routers/store.ts";
export { groupMemberTable } from "./network/security-groups/member-store.ts";
export { stockRulesTable } from "./network/security-groups/store.ts";
export { openingTable } from "./network/segments/store.ts";
export { subportTable } from "./network/trunks/store.ts";
export { policyTable } from "./policy/store.ts";
export { settingsTable } from "./settings/store.ts";
export * from "./webhooks/store.ts";

export const bridgeTable = bridges.table;
export const nodeTable = nodes.table;
export const portTable = ports.table;
export const chassisTable = chassis.table;
export const portgroupTable = portgroups.table;
export const volumeConnectorTable = volumeConnectors.table;
export const volumeTargetTable = volumeTargets.table;
export const deployTemplateTable = deployTemplates.table;
export const runbookTable = runbooks.table;
export const inspectionRuleTable = inspectionRules.table;
export const allocationTable = allocations.table;
export const biosSettingTable = biosSettings.table;
export const firmwareComponentTable = firmwareComponents.table;
export const historyTable = history.table;
export const domainTable = domains.table;
export const projectTable = projects.table;
export const userTable = users.table;
export const roleTable = roles.table;
export const applicationCredentialTable = applicationCredentials.table;
export const regionTable = regions.table;
export const serviceTable = services.table;
export const endpointTable = endpoints.table;
export const networkTable = networks.table;
export const rbacPolicyTable = rbacPolicies.table;
export const segmentTable = segments.table;
export const segmentRangeTable = segmentRanges.table;
export const addressGroupTable = addressGroups.table;
export const securityGroupTable = securityGroups.table;
export const securityGroupRuleTable = securityGroupRules.table;
export const defaultRuleTable = defaultRules.table;
export const defaultStatefulnessTable = defaultStatefulness.table;
export const qosPolicyTable = qosPolicies.table;
export const addressScopeTable = addressScopes.table;
export const subnetPoolTable = subnetPools.table;
export const subnetTable = subnets.table;
export const networkPortTable = networkPorts.table;
export const trunkTable = trunks.table;
export const logTable = logs.table;
export const networkAgentTable = agents.table;
export const flavorTable = flavors.table;
export const serviceProfileTable = serviceProfiles.table;
export const routerTable = routers.table;
export const floatingIpTable = floatingIps.table;
export const portForwardingTable = portForwardings.table;
export const topologyTable = topologies.table;
export const ovnAttachmentTable = attachments.table;
export const inactiveBindingTable = inactiveBindings.table;
export const switchPlugTable = switchPlugs.table;
export const clusterTable = clusters.table;
export const clusterGroupTable = groups.table;
export const clusterNodeTable = clusterNodes.table;
export const clusterNetworkTable = clusterNetworks.table;
export const hostTable = hosts.table;
export const choreTable = chores.table;
export const instanceTable = instances.table;
export const rapiUserTable = rapiUsers.table;
export const jobTable = jobs.table;
export const filterTable = filterRules.table;
