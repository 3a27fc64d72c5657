/** The rules for a port that is in a port group. */
import { ne } from "drizzle-orm";
import { conflict, invalid } from "../../errors.ts";
import { type Edit, identify, type OwnOf } from "../conventions/collection.ts";
import type { Node } from "../nodes/store.ts";
import { rowEntry } from "../notifications.ts";
import { enforcesBonding, hasMember, portgroupCollection } from "../portgroups/rules.ts";
import { type Portgroup, portgroups } from "../portgroups/store.ts";
import { ports } from "./store.ts";

export type PortEdit = Edit<OwnOf<typeof ports>, Node>;

const GROUP_NETWORK_SINCE = portgroups.fields.physical_network.since ?? 0;

function checkStandalone({ row, before, changes, holder }: PortEdit, group: Portgroup): void {
  if (group.standalone_ports_supported) return;
  const rewired = "pxe_enabled" in changes || "portgroup_uuid" in changes;
  // A new port that does not mention `pxe_enabled` passes, as it does upstream.
  const alone = before
    ? enforcesBonding(holder) && ((rewired && row.pxe_enabled) || row.vif)
    : changes.pxe_enabled;
  if (alone) {
    throw conflict(
      `Port group ${group.uuid} doesn't support standalone ports, so a member cannot have 'pxe_enabled' set, or a VIF.`,
    );
  }
}

/** A group that has no physical network takes that of its first port. */
async function checkNetwork(edit: PortEdit, group: Portgroup): Promise<void> {
  const { row, holder } = edit;
  if (row.physical_network === group.physical_network) return;
  if (group.physical_network !== null || (await hasMember(edit, group, ne(ports.table.uuid, row.uuid)))) {
    throw conflict(
      `Port with physical network ${row.physical_network} cannot become a member of port group ${group.uuid}, ` +
        `which is in physical network ${group.physical_network}.`,
    );
  }
  const adopted = portgroups.update(group, { physical_network: row.physical_network });
  edit.writes.push(...adopted.writes);
  edit.entries.push(rowEntry("portgroup", "update", portgroups, adopted.row, [holder.owner, holder.lessee]));
}

export async function checkMembership(edit: PortEdit): Promise<void> {
  const { call, row, before, changes } = edit;
  if (row.portgroup_uuid === null) return;
  const group = await call.db.get(portgroups.one(identify(portgroupCollection, row.portgroup_uuid)));
  if (!group) throw invalid(`Portgroup ${row.portgroup_uuid} could not be found.`);
  if (group.node_uuid !== row.node_uuid)
    throw invalid("Port can not be added to a portgroup belonging to a different node.");
  if (
    before &&
    edit.patch.some(({ path }) => path === "/physical_network") &&
    !changes.portgroup_uuid &&
    call.version >= GROUP_NETWORK_SINCE
  ) {
    throw invalid("physical_network cannot be changed while the port belongs to a portgroup.");
  }
  edit.writes.push(portgroups.unchanged(group));
  checkStandalone(edit, group);
  await checkNetwork(edit, group);
}
