/** A guest's disk, and the commands that manage disks. */
import * as v from "valibot";

export const DISK_TEMPLATES = ["diskless", "file", "sharedfile", "plain", "drbd"] as const;
export type DiskTemplate = (typeof DISK_TEMPLATES)[number];

/** Where a disk's data is. */
export const volume = v.variant("type", [
  v.object({ type: v.picklist(["file", "sharedfile"]), path: v.string() }),
]);

export const disk = v.object({
  uuid: v.pipe(v.string(), v.uuid()),
  /** In MiB. */
  size: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
  readOnly: v.boolean(),
  volume,
});

/** A place for disks on one host. Sizes are in MiB. */
export const pool = v.object({
  type: v.picklist(["file", "sharedfile", "lvm-vg"]),
  name: v.string(),
  total: v.number(),
  free: v.number(),
});

export const diskCommands = {} as const;

export type Volume = v.InferOutput<typeof volume>;
export type GuestDisk = v.InferOutput<typeof disk>;
export type Pool = v.InferOutput<typeof pool>;
