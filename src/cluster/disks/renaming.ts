import type { FileVolume } from "../../bridges/protocol/disks.ts";
import type { Instance } from "../instances/store.ts";
import { defineStep, type StepMaker } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { type Disk, parentFolder } from "./disk-schema.ts";

interface Renaming {
  node: string;
  files: { from: FileVolume; to: FileVolume }[];
}

export const renameFiles: StepMaker<Renaming> = defineStep<Renaming>({
  name: "volumes.rename",
  undo: ({ node, files }) => [
    renameFiles({ node, files: files.map(({ from, to }) => ({ from: to, to: from })) }),
  ],
  async run(context, { node, files }) {
    await context.commandOrLater(node, "disks.rename", { files });
    return {};
  },
});

/** Moves an instance's files to the folder of its new name. The caller saves `disks` with that name. */
export function renamingDisks(instance: Instance, name: string): { disks: Disk[]; steps: PlannedStep[] } {
  const files: Renaming["files"] = [];
  const disks = instance.disks.map((disk) => {
    const from = disk.volume;
    if (!("path" in from)) return disk;
    const to = { ...from, path: `${parentFolder(from)}/${name}/${from.path.split("/").at(-1)}` };
    if (to.path !== from.path) files.push({ from, to });
    return { ...disk, volume: to };
  });
  return { disks, steps: files.length === 0 ? [] : [renameFiles({ node: instance.primary_node, files })] };
}
