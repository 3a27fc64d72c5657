/** Every table, for drizzle-kit. After changing a definition, `npm run migration` writes its migration. */
import { nodes } from "./baremetal/nodes/store.ts";
import { ports } from "./baremetal/ports/store.ts";
import { bridges } from "./bridges/store.ts";

export { changeLog } from "./changelog/store.ts";
export { guardTable } from "./db/change.ts";
export { policyTable } from "./policy/store.ts";
export { settingsTable } from "./settings/store.ts";

export const bridgeTable = bridges.table;
export const nodeTable = nodes.table;
export const portTable = ports.table;
