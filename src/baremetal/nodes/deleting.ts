/** Deleting a node, with all that belongs to it. A row that is added meanwhile fails the batch, which is then redone. */

import { sql } from "drizzle-orm";
import { raiseFence } from "../../bridges/fencing.ts";
import type { Plug } from "../../bridges/protocol/switch-commands.ts";
import type { Bridge } from "../../bridges/store.ts";
import { bridgeObject, sendCommand } from "../../bridges/tunnel.ts";
import { isObserving } from "../../epoch/interface.ts";
import { conflict } from "../../errors.ts";
import { dropAllocation } from "../allocations/allocating.ts";
import { biosSettings } from "../bios/store.ts";
import { instanceHome } from "../boot/instance.ts";
import { givenTo } from "../boot/media-steps.ts";
import { hasInstanceScript } from "../boot/steps.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { firmwareComponents } from "../firmware/store.ts";
import { history } from "../history/store.ts";
import { deleteInspectionData } from "../inspection/blobs.ts";
import { releaseNetworks } from "../networking/consequences.ts";
import { portEntry, removalEntry } from "../notifications.ts";
import { portgroups, portgroupsOfNode } from "../portgroups/store.ts";
import { ports } from "../ports/store.ts";
import { deleteConfigDrives } from "../provision/config-drive.ts";
import { refuseIfProtected } from "../provision/deploy-verbs.ts";
import { DELETABLE_STATES } from "../provision/state-machine.ts";
import { pruneLogs } from "../ramdisk/logs.ts";
import { connectorsOfNode, targetsOfNode, volumeConnectors, volumeTargets } from "../volumes/store.ts";
import { type Draft, nodeLocked } from "./draft.ts";
import { detachChildren } from "./store.ts";

async function removeBelongings(draft: Draft): Promise<void> {
  const { node } = draft;
  const [groups, connectors, targets] = await draft.context.db.read(
    portgroupsOfNode(node.uuid),
    connectorsOfNode(node.uuid),
    targetsOfNode(node.uuid),
  );
  dropAllocation(draft);
  draft.writes.push(
    ports.removeAll(draft.ports),
    portgroups.removeAll(groups),
    volumeConnectors.removeAll(connectors),
    volumeTargets.removeAll(targets),
    ...[history, biosSettings, firmwareComponents].map(
      ({ table }) => sql`delete from ${table} where node_uuid = ${node.uuid}`,
    ),
    detachChildren(node.uuid),
  );
  draft.entries.push(
    ...draft.ports.map((port) => portEntry("delete", port, node)),
    ...groups.map((group) => removalEntry("portgroup", group, node)),
    ...connectors.map((connector) => removalEntry("volumeconnector", connector, node)),
    ...targets.map((target) => removalEntry("volumetarget", target, node)),
  );
}

/**
 * So that no bridge goes on serving a node that is gone: the one that deployed it may no longer be its own.
 * A fence waits for a bridge that is away, but nothing is left to retry the commands, so they may be lost.
 */
function abandon(draft: Draft, own: Bridge | undefined, unbind: Plug[]): void {
  const { context, node } = draft;
  const isDiskless = !DELETABLE_STATES.includes(node.provision_state) && instanceHome(node) !== "disk";
  const mayHaveScript = hasInstanceScript(node) || (isDiskless && node.boot_interface === "ipxe");
  for (const { uuid: bridge, netboot, connected } of draft.bridges) {
    const isOwn = bridge === own?.uuid;
    const isFenced = (isOwn && node.work !== null) || (netboot && mayHaveScript);
    const envelope = () => ({ bridge, node: node.uuid, id: crypto.randomUUID(), waitMs: 10_000 });
    if (isFenced) draft.writes.push(raiseFence(bridge, node.uuid));
    draft.afterwards.push(async () => {
      if (isFenced) await bridgeObject(context.env, bridge).fence(bridge);
      if (isOwn && unbind.length > 0)
        await sendCommand(context, envelope(), "switches.apply", { unbind, bind: [] });
      if (netboot && connected && givenTo(node) && !(await isObserving(context.db)))
        await sendCommand(context, envelope(), "medium.forget", {});
    });
  }
}

export async function deleteNode(draft: Draft): Promise<void> {
  const { node } = draft;
  const bridge = bridgeOf(node, draft.bridges);
  // In maintenance, a node can be deleted from under work that only waits, for its agent or for its bridge.
  if (node.reservation !== null && (bridge?.connected || !node.maintenance)) throw nodeLocked(draft);
  if (node.instance_uuid && !node.maintenance)
    throw conflict(`Node ${node.uuid} is associated with instance ${node.instance_uuid}.`);
  refuseIfProtected(draft);
  if (!node.maintenance && !DELETABLE_STATES.includes(node.provision_state)) {
    throw conflict(
      `Can not delete node "${node.uuid}" while it is in provision state "${node.provision_state}". ` +
        `Valid provision states to perform deletion are: ${DELETABLE_STATES.join(", ")}, or set the node into maintenance mode`,
    );
  }
  draft.removed = true;
  const plugs = await releaseNetworks(draft);
  draft.acts = plugs.length > 0;
  await removeBelongings(draft);
  draft.note("baremetal.node.delete.end");
  draft.afterwards.push(() => deleteConfigDrives(draft.context.env, node.uuid));
  draft.afterwards.push(() => pruneLogs(draft.context.env, node.uuid));
  draft.afterwards.push(() => deleteInspectionData(draft.context.env, node.uuid));
  abandon(draft, bridge, plugs);
}
