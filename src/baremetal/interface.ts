/** All that the rest of Rackwire may use of bare metal. */
import type { ConfigDrive } from "../bridges/protocol/uplink.ts";
import type { Bridge } from "../bridges/store.ts";
import { latestOf } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import { nodeByUuid } from "./nodes/store.ts";
import { ADDRESS_CHANGES } from "./notifications.ts";
import { loadConfigDrive } from "./provision/config-drive.ts";

export { receiveStages } from "./boot/stages.ts";
export { baremetalEvents, nodeSubject } from "./events.ts";
export { ironicImporter } from "./importing/importer.ts";
export { discoveryBootFor } from "./inspection/discovery.ts";
export { findMachine, type Machine } from "./machines.ts";
export { nodesByState } from "./nodes/census-store.ts";
export { conductorGroup } from "./nodes/store.ts";
export { addressesInGroup } from "./ports/store.ts";
export { powerForecast } from "./power-sync/forecast.ts";
export { judgeReadings } from "./power-sync/readings.ts";
export { rosterPage } from "./power-sync/roster.ts";
export { recordSiteActions } from "./power-sync/site-actions.ts";
export { abandonNodeWork, dhcpForecast, workForecast } from "./provision/forecast.ts";
export { wakeBusyNodes, wakeNodesOf, wakeQuietNodes } from "./provision/sweep.ts";
export { keptLogs, loadLogs, receiveLogs } from "./ramdisk/logs.ts";
export { sealedPlaces } from "./resealing.ts";

/** A number that changes whenever `addressesInGroup` may. */
export const addressesVersion = () => latestOf(ADDRESS_CHANGES);

/** Only for the bridge that is deploying the node or attaching its drive, and only while it does. */
export async function configDriveFor(
  context: Context,
  bridge: Bridge,
  uuid: string,
): Promise<ConfigDrive | undefined> {
  const node = await context.db.get(nodeByUuid(uuid));
  const step = node?.work?.steps[node.work.at];
  const needsDrive = node?.work?.kind === "deploy" || (step?.name === "medium-attach-disk" && !step.purpose);
  return node && needsDrive && node.work_bridge === bridge.uuid ? loadConfigDrive(context, node) : undefined;
}
