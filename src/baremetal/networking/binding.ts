/** Binds and unbinds the network ports of a node's NICs, within a change to the node or to one of its ports. */
import type { SQL } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { machineSegments, type PortChanges, planPorts, readVifs, type Vif } from "../../network/interface.ts";
import { toBoolean } from "../conventions/scalars.ts";
import type { Draft } from "../nodes/draft.ts";
import type { Node } from "../nodes/store.ts";
import { portEntry, rowEntry } from "../notifications.ts";
import { portgroups } from "../portgroups/store.ts";
import { ports } from "../ports/store.ts";
import { type BootOptions, withoutBootOptions } from "./boot-options.ts";
import { movesSwitch, type Nic, placementOf, vifsOf } from "./nics.ts";

/** A `Draft` or an `Edit`. */
interface Pending {
  writes: SQL[];
  entries: Entry[];
  nudges?: boolean;
}

export async function changePorts<Result>(
  context: Context,
  pending: Pending,
  plan: (changes: PortChanges) => Promise<Result>,
): Promise<Result> {
  const { writes, entries, result } = await planPorts(context, plan);
  pending.writes.push(...writes);
  pending.entries.push(...entries);
  if (writes.length > 0) pending.nudges = true;
  return result;
}

/** Changes the NICs' network ports that still exist, each as `plan` says. */
export async function changeVifs(
  context: Context,
  pending: Pending,
  nics: Nic[],
  plan: (changes: PortChanges, nic: Nic, vif: Vif) => Promise<void>,
): Promise<void> {
  const vifs = await readVifs(context.db, vifsOf(nics));
  if (vifs.size === 0) return;
  await changePorts(context, pending, async (changes) => {
    for (const nic of nics) {
      const vif = vifs.get(nic.row.vif ?? "");
      if (vif) await plan(changes, nic, vif);
    }
  });
}

export const unbindVifs = (context: Context, pending: Pending, nics: Nic[]): Promise<void> =>
  changeVifs(context, pending, nics, (changes, nic, { port }) =>
    changes.unbind(port.uuid, { ...placementOf(nic), ...withoutBootOptions(port) }),
  );

/** After a change to the NICs. A port that is unbound while the agent runs stays so. */
export const refreshVifs = (context: Context, pending: Pending, nics: Nic[]): Promise<void> =>
  changeVifs(context, pending, nics, async (changes, nic, { port }) => {
    if (port.host_id === nic.row.node_uuid) await changes.bind(port.uuid, placementOf(nic));
  });

/** As upstream, a `flat` node by default goes on with a port whose binding has failed. */
export function requireReachable(
  node: Node,
  nic: Nic,
  { network, segments }: Pick<Vif, "network" | "segments">,
) {
  const isStrict = movesSwitch(node) || toBoolean(node.driver_info.fail_on_binding_failure);
  if (!isStrict || machineSegments(placementOf(nic).profile, segments).length > 0) return;
  const wire = nic.row.physical_network ? ` on physical network ${nic.row.physical_network}` : "";
  throw invalid(`Network ${network.uuid} has no flat or VLAN segment${wire}, so no cable can carry it.`);
}

export async function bindVifs(draft: Draft, nics: Nic[], boot: BootOptions = {}): Promise<void> {
  const missing = new Set(vifsOf(nics));
  await changeVifs(draft.context, draft, nics, (changes, nic, vif) => {
    missing.delete(vif.port.uuid);
    for (const each of [vif, ...vif.subports]) requireReachable(draft.node, nic, each);
    return changes.bind(vif.port.uuid, { ...placementOf(nic), ...boot });
  });
  if (missing.size > 0)
    throw invalid(`Neutron port ${[...missing].join(", ")} no longer exists. Detach the VIF from the node.`);
}

/** Sets the keys of `internal_info` that name network ports. Undefined removes one. */
export function recordPorts(draft: Draft, nic: Nic, keys: JsonObject): void {
  const merged = Object.entries({ ...nic.row.internal_info, ...keys });
  const internal_info = Object.fromEntries(merged.filter(([, value]) => value !== undefined));
  const { tenant_vif_port_id: vif } = internal_info;
  const changes = { internal_info, vif: typeof vif === "string" ? vif : null };
  const { node } = draft;
  if (nic.group) {
    const { row, writes } = portgroups.update(nic.row, changes);
    draft.writes.push(...nic.members.map((port) => ports.unchanged(port)), ...writes);
    draft.entries.push(rowEntry("portgroup", "update", portgroups, row, [node.owner, node.lessee]));
  } else {
    const { row, writes } = ports.update(nic.row, changes);
    draft.writes.push(...writes);
    draft.entries.push(portEntry("update", row, node));
  }
}

export async function releaseVifs(draft: Draft, nics: Nic[]): Promise<void> {
  const attached = nics.filter(({ row }) => row.vif !== null);
  await unbindVifs(draft.context, draft, attached);
  // Bonds first, since their writes check that their members are as they were read.
  for (const nic of attached.toReversed()) recordPorts(draft, nic, { tenant_vif_port_id: undefined });
}
