/** Whether a node's copy of a mirrored disk can be relied on. */
import { type DiskState, inSync, isSyncing, type MirrorState } from "../../bridges/protocol/disks.ts";
import { execFailed } from "../conventions/errors.ts";
import { lineTo } from "../hosts/calling.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { defineStep } from "../jobs/step.ts";
import { areMirrored, type Disk, disksOn } from "./disk-schema.ts";

/** Upstream's `LDS_` numbers. */
export const LOCAL_DISK = { okay: 1, syncing: 2, unknown: 3, faulty: 4 };

export function localDiskStatus(mirror: MirrorState): number {
  if (mirror.disk === "Diskless" || mirror.connection === "StandAlone") return LOCAL_DISK.faulty;
  if (mirror.disk === "UpToDate") return LOCAL_DISK.okay;
  return isSyncing(mirror) ? LOCAL_DISK.syncing : LOCAL_DISK.unknown;
}

export const lookAtDisks = async (context: PlanContext, disks: Disk[], node: string): Promise<DiskState[]> =>
  disks.length === 0 ? [] : (await context.ask(node, "disks.look", { disks: disksOn(disks, node) })).disks;

/** LVM rounds a size up, and the guest may have written to the end. */
export async function withRealSizes(
  context: PlanContext,
  { disks, primary_node }: Instance,
): Promise<Disk[]> {
  const states = await lookAtDisks(context, disks, primary_node);
  return disks.map((disk, index) => {
    const data = states[index]?.data;
    if (!data) throw execFailed(`Can't find disk/${index} on the primary node`);
    return { ...disk, size: Math.max(disk.size, data.size ?? 0) };
  });
}

const isFaulty = ({ data, meta, mirror }: DiskState) =>
  !data || data.faulty || meta?.faulty || (mirror && localDiskStatus(mirror) === LOCAL_DISK.faulty);

export const faultyIndexes = (states: DiskState[]): number[] =>
  states.flatMap((state, index) => (isFaulty(state) ? [index] : []));

/**
 * For a move to the secondary, `node`. With the primary offline, it is enough that its own copy is whole.
 * Disks that are not active cannot be judged here: DRBD judges them when the new primary activates them.
 */
export async function requireWholeMirror(
  context: PlanContext,
  instance: Instance,
  node: string,
  move: "failover" | "migration",
): Promise<void> {
  if (!areMirrored(instance.disks) || (!instance.disks_active && move === "failover")) return;
  const alone = move === "failover" && (await lineTo(context, instance.primary_node)).node.offline;
  const states = await lookAtDisks(context, instance.disks, node);
  const index = states.findIndex(({ mirror }) => !(alone ? mirror?.disk === "UpToDate" : inSync(mirror)));
  if (index < 0) return;
  const state = move === "failover" ? "degraded" : "degraded or not fully synchronized";
  throw execFailed(`Disk ${index} is ${state} on target node, aborting ${move}`);
}

interface Source {
  node: string;
  disks: Disk[];
  /** It is the secondary, which has the latest data only while it is connected. */
  connected: boolean;
  /** What is unsafe otherwise. */
  action: string;
}

export const checkSource = defineStep<Source>({
  name: "volumes.check",
  async run(context, { node, disks, connected, action }) {
    const found = await context.command(node, "disks.look", { disks: disksOn(disks, node) });
    const isGood = ({ mirror }: DiskState) =>
      mirror?.disk === "UpToDate" && (!connected || mirror.peerDisk !== "DUnknown");
    if (found.disks.every(isGood)) return {};
    const { name } = (await lineTo(context, node)).node;
    throw execFailed(`Node ${name} has degraded storage, unsafe to ${action}`);
  },
});
