import { wrongState } from "../conventions/errors.ts";
import { flag, namesInstance, nonNegative } from "../conventions/scalars.ts";
import { requireReachable } from "../hosts/calling.ts";
import { lockInstance } from "../instances/finding.ts";
import { saveInstance } from "../instances/saving.ts";
import { defineOpcode } from "../jobs/opcode.ts";
import { defineStep } from "../jobs/step.ts";
import { requireRoom } from "../placement/placing.ts";
import { type Disk, diskOn } from "./disk-schema.ts";
import { enforcePolicy, violationsOn } from "./nodes.ts";
import { restoringDisks, succeeded } from "./recording.ts";
import { checkedSize, diskAt, diskIndex } from "./request.ts";
import { needsOfDisks } from "./room.ts";
import { layoutOf } from "./steps.ts";
import { awaitingSync, lowerVolumes, raiseVolumes, secondsToWrite } from "./volume-steps.ts";

function readable(size: number): string {
  if (size < 1024) return `${size}M`;
  return size < 1024 ** 2 ? `${(size / 1024).toFixed(1)}G` : `${(size / 1024 ** 2).toFixed(1)}T`;
}

/** `guest` is given on the primary, after which the disk has its new size for good. */
export const growVolume = defineStep<{ node: string; disk: Disk; guest?: string }>({
  name: "volumes.grow",
  timeoutSeconds: ({ disk }) => secondsToWrite([disk]),
  async run(context, { node, disk, guest }) {
    const wipe = context.cluster.params.prealloc_wipe_disks;
    const { warning } = await context.command(node, "disks.grow", { disk: diskOn(disk, node), wipe, guest });
    if (warning) context.log(` - WARNING: Disk resize in hypervisor failed: ${warning}`);
    return guest ? { undo: [] } : {};
  },
});

export const growDisk = defineOpcode({
  id: "OP_INSTANCE_GROW_DISK",
  about: "instance_name",
  params: {
    ...namesInstance,
    wait_for_sync: flag(true),
    disk: diskIndex,
    amount: nonNegative,
    absolute: flag(false),
    ignore_ipolicy: flag(false),
  },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    const { uuid, primary_node, secondary_node, disks_active } = instance;
    const primary = await requireReachable(context, primary_node);
    if (secondary_node) await requireReachable(context, secondary_node);
    const old = diskAt(instance.disks, params.disk);
    const size = params.absolute ? params.amount : old.size + params.amount;
    if (size < old.size)
      throw wrongState(
        `Requested size (${readable(size)}) is smaller than current disk size (${readable(old.size)})`,
      );
    const disk = { ...old, size: checkedSize(size) };
    const grown = { ...instance, disks: succeeded(instance.disks, [disk]) };
    const violations = (await violationsOn(context, primary, grown)).filter((each) =>
      each.startsWith("disk-size"),
    );
    enforcePolicy(context, params.ignore_ipolicy, `Growing disk ${params.disk} violates policy`, violations);
    await requireRoom(context, grown, { needs: needsOfDisks(grown.disks) });
    context.log(
      `Growing disk ${params.disk} of instance '${instance.name}' by ${readable(size - old.size)} to ${readable(size)}`,
    );

    const reserved = saveInstance(instance, { disks: grown.disks }, "grow");
    const last = growVolume({ node: primary_node, disk, guest: uuid });
    const layout = layoutOf(instance, [old]);
    const { secondary } = layout;
    if (!secondary) return { ...reserved, steps: [last], undo: [restoringDisks(instance)] };

    const lowering = disks_active
      ? []
      : [primary_node, secondary].map((node) => lowerVolumes({ node, disks: [old] }));
    return {
      ...reserved,
      steps: [
        raiseVolumes({ ...layout, side: "secondary" }),
        raiseVolumes({ ...layout, side: "primary" }),
        // DRBD resizes nothing while it synchronises.
        ...awaitingSync(layout, { failure: "Cannot grow a disk whose mirror is degraded" }),
        growVolume({ node: secondary, disk }),
        last,
        ...(params.wait_for_sync ? awaitingSync(layout) : []),
        ...lowering,
      ],
      undo: [restoringDisks(instance), ...lowering],
    };
  },
});
