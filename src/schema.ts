/** Every table, for drizzle-kit. After changing a definition, `npm run migration` writes its migration. */
import { chassis } from "./baremetal/chassis/store.ts";
import { deployTemplates } from "./baremetal/deploy-templates/store.ts";
import { inspectionRules } from "./baremetal/inspection-rules/store.ts";
import { nodes } from "./baremetal/nodes/store.ts";
import { portgroups } from "./baremetal/portgroups/store.ts";
import { ports } from "./baremetal/ports/store.ts";
import { runbooks } from "./baremetal/runbooks/store.ts";
import { volumeConnectors, volumeTargets } from "./baremetal/volumes/store.ts";
import { bridges } from "./bridges/store.ts";

export { changeLog } from "./changelog/store.ts";
export { guardTable } from "./db/change.ts";
export { htpasswdTable } from "./identity/htpasswd/store.ts";
export { policyTable } from "./policy/store.ts";
export { settingsTable } from "./settings/store.ts";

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
