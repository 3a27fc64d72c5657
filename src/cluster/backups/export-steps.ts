import type { LogicalVolume } from "../../bridges/protocol/disks.ts";
import type { Disk } from "../disks/disk-schema.ts";
import { leniently, removeVolumes } from "../disks/volume-steps.ts";
import { readInstance } from "../instances/finding.ts";
import { saveInstance } from "../instances/saving.ts";
import { defineStep } from "../jobs/step.ts";
import { privateParameters } from "../os/parameters.ts";
import { writeManifest } from "./manifest.ts";

export const snapshotOf = (disk: Disk, { vg, name }: LogicalVolume): Disk => ({
  ...disk,
  volume: { type: "plain", vg, name: `${name}.snap` },
});

/** It is as large as its origin, so no amount of writing overflows it. */
export const takeSnapshot = defineStep<{ node: string; disk: Disk; origin: LogicalVolume }>({
  name: "export.snapshot",
  undo: ({ node, disk, origin }) => [
    removeVolumes({ node, disks: [snapshotOf(disk, origin)], lenient: true }),
  ],
  async run(context, { node, disk, origin: { vg, name } }) {
    await context.command(node, "exports.snapshot", {
      vg,
      origin: name,
      name: `${name}.snap`,
      size: disk.size,
    });
    return {};
  },
});

interface OnNode {
  instance: string;
  node: string;
}

export const finishExport = defineStep<OnNode & { disks: Disk[] }>({
  name: "export.finish",
  async run(context, { instance: uuid, node, disks }) {
    const instance = { ...(await readInstance(context, uuid)), disks };
    const config = writeManifest(context.cluster, instance, await privateParameters(context, instance));
    await context.command(node, "exports.finish", { instance: uuid, name: instance.name, config });
    return {};
  },
});

export const discardExport = defineStep<OnNode>({
  name: "export.discard",
  async run(context, { instance, node }) {
    await leniently(context, true, context.commandOrLater(node, "exports.discard", { instance }));
    return {};
  },
});

export const removeOldExport = defineStep<{ node: string; name: string }>({
  name: "export.remove-old",
  async run(context, { node, name }) {
    await leniently(context, true, context.command(node, "exports.remove", { name }));
    return {};
  },
});

/** Once its disks begin to go, nothing may start the instance again. */
export const giveUpInstance = defineStep<{ instance: string }>({
  name: "export.give-up",
  run: async (context, { instance }) => ({
    apply: async () => saveInstance(await readInstance(context, instance), { admin_state: "down" }),
    undo: [],
  }),
});

export const exportSteps = [takeSnapshot, finishExport, discardExport, removeOldExport, giveUpInstance];
