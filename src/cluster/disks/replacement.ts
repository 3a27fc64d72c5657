/** The steps of a replacement. The old volumes stay until the new ones are in sync, and a failure goes back to them. */
import { saveInstance } from "../instances/saving.ts";
import type { Instance } from "../instances/store.ts";
import type { Plan, PlanContext } from "../jobs/opcode.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { type Disk, type Replica, replicaOn } from "./disk-schema.ts";
import { checkSource } from "./health.ts";
import { takeMinor } from "./numbers.ts";
import { newReplica } from "./planning.ts";
import { awaiting, recordDisks, restoringDisks, succeeded } from "./recording.ts";
import { activatingDisks, deactivatingDisks, layoutOf } from "./steps.ts";
import {
  awaitingSync,
  backingOf,
  createVolumes,
  lowerVolumes,
  type Raising,
  raiseVolumes,
  removeVolumes,
} from "./volume-steps.ts";

export type Mirrored = Instance & { secondary_node: string };
export type Side = Raising["side"];

/** The disk with new volumes, in the same groups, in the place of those on `node`. */
function withNewReplica(
  disk: Disk,
  index: number,
  node: string,
  place?: Pick<Replica, "node" | "minor">,
): Disk {
  if (disk.volume.type !== "drbd") return disk;
  const old = replicaOn(disk.volume, node);
  const replica = newReplica(place ?? old, index, old.data.vg, old.meta.vg);
  const replicas = disk.volume.replicas.map((each) => (each === old ? replica : each));
  return { ...disk, volume: { ...disk.volume, replicas } };
}

interface Replacement {
  before: Mirrored;
  fresh: Disk[];
  secondary_node: string;
  /** Up to where the new volumes begin to fill. */
  switching: PlannedStep[];
  removal: PlannedStep;
  /** The old volumes go before the new ones are in sync. */
  earlyRelease: boolean;
}

function replacing({ before, fresh, secondary_node, switching, removal, earlyRelease }: Replacement): Plan {
  const values = { disks: succeeded(before.disks, fresh), secondary_node, target_node: null };
  if (before.forthcoming) return saveInstance(before, values);
  const target_node = secondary_node === before.secondary_node ? null : secondary_node;
  const syncing = awaitingSync(layoutOf({ ...before, secondary_node }, fresh), {
    failure: "A DRBD device is degraded!",
  });
  const release = [recordDisks({ instance: before.uuid, values, final: true }), removal];
  const asItWas = before.disks_active ? [] : deactivatingDisks(before);
  return {
    ...saveInstance(before, { disks: awaiting(before.disks, fresh), target_node }),
    steps: [
      ...activatingDisks(before, { ignoreSecondary: true }),
      ...switching,
      ...(earlyRelease ? [...release, ...syncing] : [...syncing, ...release]),
      ...asItWas,
    ],
    undo: [restoringDisks(before), ...asItWas],
  };
}

const sourceCheck = ({ name, primary_node }: Instance, node: string, disks: Disk[]) =>
  checkSource({
    node,
    disks,
    connected: node !== primary_node,
    action: `replace disks for instance ${name}`,
  });

export function swappingVolumes(
  before: Mirrored,
  side: Side,
  indexes: number[],
  earlyRelease: boolean,
): Plan {
  const { primary_node: primary, secondary_node } = before;
  const [node, source] = side === "primary" ? [primary, secondary_node] : [secondary_node, primary];
  const old = before.disks.filter((_, index) => indexes.includes(index));
  const fresh = old.map((disk) => withNewReplica(disk, before.disks.indexOf(disk), node));
  const swap = { side, occasion: "swap" } as const;
  const switching = [
    sourceCheck(before, source, old),
    createVolumes({ node, primary, disks: fresh, unwiped: true, made: backingOf(fresh, node) }),
    raiseVolumes({
      ...layoutOf(before, fresh),
      ...swap,
      undo: [raiseVolumes({ ...layoutOf(before, old), ...swap })],
    }),
    // After a split brain, the primary has stopped trying to connect.
    ...(side === "secondary" ? [raiseVolumes({ ...layoutOf(before, fresh), side: "primary" })] : []),
  ];
  const removal = removeVolumes({ node, disks: backingOf(old, node), lenient: true });
  return replacing({ before, fresh, secondary_node, switching, removal, earlyRelease });
}

export async function movingSecondary(
  context: PlanContext,
  before: Mirrored,
  node: string,
  earlyRelease: boolean,
): Promise<Plan> {
  const { primary_node: primary, secondary_node: former, disks: old } = before;
  const fresh: Disk[] = [];
  for (const [index, disk] of old.entries())
    fresh.push(withNewReplica(disk, index, former, { node, minor: await takeMinor(context, node) }));
  const layout = { primary, secondary: node, disks: fresh };
  const undo = activatingDisks(before, { ignoreSecondary: true });
  const switching = [
    sourceCheck(before, primary, old),
    createVolumes({ node, primary, disks: fresh, unwiped: true }),
    raiseVolumes({ ...layout, side: "secondary", occasion: "first", undo }),
    lowerVolumes({ node: former, disks: old, lenient: true }),
    raiseVolumes({ ...layout, side: "primary" }),
  ];
  const removal = removeVolumes({ node: former, disks: old, lenient: true });
  return replacing({ before, fresh, secondary_node: node, switching, removal, earlyRelease });
}
