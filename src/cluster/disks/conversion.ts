/** Gives a stopped instance's disks another template. The old volumes go only once the new ones hold the data. */
import type { DiskTemplate } from "../../bridges/protocol/disks.ts";
import { wrongInput } from "../conventions/errors.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { defineStep } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { areMirrored, type Disk, type DiskVolume, diskOn, replicaOn } from "./disk-schema.ts";
import { checkSource, withRealSizes } from "./health.ts";
import { type FileOptions, planVolume, requireTemplate } from "./planning.ts";
import { awaiting, recordDisks, restoringDisks } from "./recording.ts";
import {
  activatingDisks,
  creatingDisks,
  deactivatingDisks,
  firstSync,
  layoutOf,
  removingDisks,
} from "./steps.ts";
import { backingOf, createVolumes, removeVolumes, secondsToWrite } from "./volume-steps.ts";

export const copyVolume = defineStep<{ node: string; from: Disk; to: Disk }>({
  name: "volumes.copy",
  timeoutSeconds: ({ from }) => secondsToWrite([from]),
  async run(context, { node, from, to }) {
    await context.command(node, "disks.copy", { from: diskOn(from, node), to: diskOn(to, node) });
    return {};
  },
});

export interface Conversion extends FileOptions {
  template: DiskTemplate;
  /** The uuid of the node for the mirror, if the template is `drbd`. */
  secondary?: string | undefined;
  waitForSync: boolean;
}

/** Between `plain` and `drbd`, the primary's logical volume stays where it is. */
async function successor(
  context: PlanContext,
  after: Instance,
  volume: DiskVolume,
  index: number,
  options: FileOptions,
): Promise<DiskVolume> {
  const node = after.primary_node;
  if (volume.type === "drbd" && after.disk_template === "plain")
    return { type: "plain", ...replicaOn(volume, node).data };
  const next = await planVolume(
    context,
    after,
    index,
    volume.type === "plain" ? { vg: volume.vg } : {},
    options,
  );
  if (volume.type !== "plain" || next.type !== "drbd") return next;
  const data = { vg: volume.vg, name: volume.name };
  return { ...next, replicas: next.replicas.map((each) => (each.node === node ? { ...each, data } : each)) };
}

/** The steps before the new disks are recorded, and those after. */
function stepsOf(before: Instance, after: Instance, waitForSync: boolean): [PlannedStep[], PlannedStep[]] {
  const { primary_node: node, disks } = after;
  const { secondary } = layoutOf(after, disks);
  if (before.disk_template === "plain" && secondary) {
    const creation = { primary: node, disks, unwiped: true };
    const mirroring = [
      createVolumes({ ...creation, node, made: backingOf(disks, node, ["meta"]) }),
      createVolumes({ ...creation, node: secondary }),
      ...firstSync(layoutOf(after, disks), waitForSync),
    ];
    return [mirroring, []];
  }
  const action = `convert the disks of instance ${before.name}`;
  if (before.secondary_node && after.disk_template === "plain") {
    const removals = [
      removeVolumes({ node, disks: backingOf(before.disks, node, ["meta"]), lenient: true }),
      removeVolumes({ node: before.secondary_node, disks: before.disks, lenient: true }),
    ];
    return [
      [checkSource({ node, disks: before.disks, connected: false, action }), ...deactivatingDisks(before)],
      removals,
    ];
  }
  const copies = before.disks.flatMap((from, index) => {
    const to = disks[index];
    return to ? [copyVolume({ node, from, to })] : [];
  });
  return [
    [...creatingDisks(after, disks, { waitForSync }), ...copies],
    removingDisks(before, before.disks, { ignoreFailures: true }),
  ];
}

/**
 * The plan saves `reserved` on the instance, and runs `steps` with `undo` as its own.
 * `converted` is the instance as they leave it, for the checks of room and policy.
 */
export async function planConversion(context: PlanContext, instance: Instance, conversion: Conversion) {
  const { template, waitForSync } = conversion;
  const { uuid, primary_node, disk_template: old } = instance;
  if (template === old) throw wrongInput(`Instance already has disk template ${old}`);
  if (old === "diskless") throw wrongInput(`Conversion from the '${old}' disk template is not supported`);
  if (template === "diskless")
    throw wrongInput(`Conversion to the '${template}' disk template is not supported`);
  requireTemplate(context.cluster, template);
  const secondary_node = (template === "drbd" && conversion.secondary) || null;
  if (secondary_node === primary_node)
    throw wrongInput("Given new secondary node is the same as the primary node of the instance");

  const sized =
    old === "drbd" || instance.forthcoming ? instance.disks : await withRealSizes(context, instance);
  const placed = { ...instance, disk_template: template, secondary_node };
  const disks: Disk[] = [];
  for (const [index, disk] of sized.entries())
    disks.push({ ...disk, volume: await successor(context, placed, disk.volume, index, conversion) });
  const converted = { ...placed, disks };
  const values = { disks, disk_template: template, secondary_node, target_node: null };
  if (instance.forthcoming) return { converted, reserved: values, steps: [], undo: [] };

  const [making, cleaning] = stepsOf({ ...instance, disks: sized }, converted, waitForSync);
  const disks_active = areMirrored(disks);
  return {
    converted,
    reserved: { disks: awaiting(instance.disks, disks), target_node: secondary_node },
    steps: [
      ...activatingDisks(instance, { ignoreSecondary: true }),
      ...making,
      recordDisks({ instance: uuid, values: { ...values, disks_active }, final: true }),
      ...cleaning,
      ...(disks_active && waitForSync ? deactivatingDisks(converted) : []),
    ],
    undo: [restoringDisks(instance), ...(instance.disks_active ? [] : deactivatingDisks(instance))],
  };
}
