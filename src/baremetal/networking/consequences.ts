/** What a change to a node, a port or a port group means for the network ports that they hold. */
import type { Plug } from "../../bridges/protocol/switch-commands.ts";
import { conflict } from "../../errors.ts";
import { plugsOfNode, switchPlugs } from "../../network/interface.ts";
import type { Edit, OwnOf } from "../conventions/collection.ts";
import type { Draft } from "../nodes/draft.ts";
import type { Node } from "../nodes/store.ts";
import { type portgroups, portgroupsOfNode } from "../portgroups/store.ts";
import type { PortEdit } from "../ports/membership.ts";
import { portsOfNode } from "../ports/store.ts";
import { agentPortsOf } from "./agent-networks.ts";
import { changePorts, refreshVifs, unbindVifs } from "./binding.ts";
import { nicOf, nicsOf, readNics, vifsOf } from "./nics.ts";
import { plugsIn } from "./switches.ts";

type GroupEdit = Edit<OwnOf<typeof portgroups>, Node>;

/** The NICs that the port is or was a part of, as they will be. */
async function nicsAround({ call, row, before, holder }: PortEdit, stays: boolean) {
  const [all, groups] = await call.db.read(portsOfNode(holder.uuid), portgroupsOfNode(holder.uuid));
  const next = all.flatMap((port) => (port.uuid !== row.uuid ? port : stays ? row : []));
  const touched = [row.uuid, row.portgroup_uuid, before?.portgroup_uuid];
  return nicsOf(stays && !before ? [...next, row] : next, groups).filter((nic) =>
    touched.includes(nic.row.uuid),
  );
}

export async function followPort(edit: PortEdit): Promise<void> {
  const { row, before, changes } = edit;
  if (before && changes.node_uuid && (row.vif || agentPortsOf(row).length > 0))
    throw conflict(`Port ${row.uuid} cannot move to another node while it has a VIF.`);
  const shown = ["address", "local_link_connection", "physical_network", "portgroup_uuid"];
  if (edit.holder.network_interface !== "noop" && shown.some((name) => name in changes))
    await refreshVifs(edit.call, edit, await nicsAround(edit, true));
}

export async function releasePort(edit: PortEdit): Promise<void> {
  const { call, row, holder } = edit;
  if (holder.network_interface === "noop") return;
  await unbindVifs(call, edit, [nicOf(row)]);
  await refreshVifs(call, edit, await nicsAround(edit, false));
  const left = agentPortsOf(row);
  if (left.length > 0) await changePorts(call, edit, (changes) => changes.remove(left));
}

export async function followGroup(edit: GroupEdit): Promise<void> {
  const { call, row, changes } = edit;
  if (row.vif === null) return;
  if (changes.node_uuid)
    throw conflict(`Portgroup ${row.uuid} cannot move to another node while it has a VIF.`);
  const nics = nicsOf(await call.db.get(portsOfNode(row.node_uuid)), [row]);
  await refreshVifs(
    call,
    edit,
    nics.filter((nic) => nic.group),
  );
}

export const releaseGroup = (edit: GroupEdit) => unbindVifs(edit.call, edit, nicsOf([], [edit.row]));

/** Another network interface would not undo what this one has done. */
export async function requireUnwired(draft: Draft): Promise<void> {
  const { node, context } = draft;
  const nics = await readNics(context.db, draft);
  const plugs = await context.db.get(plugsOfNode(node.uuid));
  const [held] = [...vifsOf(nics), ...draft.ports.flatMap(agentPortsOf), ...plugs.map(({ vif }) => vif)];
  if (held)
    throw conflict(`Node ${node.uuid} can not have network_interface updated while it has VIF ${held}.`);
}

/**
 * For a node that is being deleted. Gives what its switch ports must lose, for which nothing is left to retry:
 * so that takes maintenance mode.
 */
export async function releaseNetworks(draft: Draft): Promise<Plug[]> {
  const { node, context } = draft;
  if (node.network_interface === "noop") return [];
  await unbindVifs(context, draft, await readNics(context.db, draft));
  await changePorts(context, draft, (changes) => changes.remove(draft.ports.flatMap(agentPortsOf)));
  const plugs = await context.db.get(plugsOfNode(node.uuid));
  if (plugs[0] && !node.maintenance) {
    throw conflict(
      `The switch may still carry port ${plugs[0].port_id} to node ${node.uuid}. ` +
        "Mend the switch hook and clean the node, or set the node into maintenance mode.",
    );
  }
  draft.writes.push(switchPlugs.removeAll(plugs));
  return plugsIn(plugs);
}
