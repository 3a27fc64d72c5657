/** How a job that replaces volumes keeps the instance's row: it reserves the new ones, and records them once they work. */
import { readInstance } from "../instances/finding.ts";
import type { Instance } from "../instances/store.ts";
import { defineStep } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { saveWithPorts } from "../nics/ports.ts";
import type { Disk } from "./disk-schema.ts";

interface Recording {
  instance: string;
  values: Partial<
    Pick<
      Instance,
      "disks" | "disk_template" | "disks_active" | "primary_node" | "secondary_node" | "target_node"
    >
  >;
  /** Nothing before it is undone from here on. */
  final?: boolean;
}

export const recordDisks = defineStep<Recording>({
  name: "disks.record",
  run: async (context, { instance, values, final }) => ({
    apply: async () => saveWithPorts(context, await readInstance(context, instance), values),
    ...(final && { undo: [] }),
  }),
});

/** Puts back what the row says now of its disks and nodes. */
export function restoringDisks({
  uuid,
  disks,
  primary_node,
  secondary_node,
  target_node,
}: Instance): PlannedStep {
  return recordDisks({ instance: uuid, values: { disks, primary_node, secondary_node, target_node } });
}

/** The disks, each with the volume that `successors` has for it as its `next`. */
export const awaiting = (disks: Disk[], successors: Disk[]): Disk[] =>
  disks.map((disk) => {
    const next = successors.find(({ uuid }) => uuid === disk.uuid)?.volume;
    return next ? { ...disk, next } : disk;
  });

/** The disks, with `successors` in the places of those that have their uuids. */
export const succeeded = (disks: Disk[], successors: Disk[]): Disk[] =>
  disks.map((disk) => successors.find(({ uuid }) => uuid === disk.uuid) ?? disk);
