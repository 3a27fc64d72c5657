/** A target RAID configuration. The descriptions are what `logical_disk_properties` shows. */
import * as v from "valibot";
import { object } from "../conventions/scalars.ts";

const described = <Schema extends v.GenericSchema>(schema: Schema, meaning: string) =>
  v.pipe(schema, v.description(meaning));
const optional = <Schema extends v.GenericSchema>(schema: Schema, meaning: string) =>
  described(v.optional(schema), `${meaning} Optional.`);
const whole = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least));

export const logicalDiskProperties = {
  raid_level: described(
    v.picklist(["JBOD", "0", "1", "2", "5", "6", "1+0", "5+0", "6+0"]),
    "JBOD, 0, 1, 2, 5, 6, 1+0, 5+0 or 6+0. Required.",
  ),
  size_gb: described(
    v.union([whole(0), v.literal("MAX")]),
    "The size in GiB, or MAX for all that is left. Required.",
  ),
  volume_name: optional(v.string(), "A name for the volume."),
  is_root_volume: optional(v.boolean(), "Whether the image goes on this volume."),
  share_physical_disks: optional(v.boolean(), "Whether other volumes may use the same disks."),
  disk_type: optional(v.picklist(["hdd", "ssd"]), "hdd or ssd."),
  interface_type: optional(v.picklist(["sata", "scsi", "sas"]), "sata, scsi or sas."),
  number_of_physical_disks: optional(whole(1), "How many disks to use."),
  controller: optional(v.string(), "The controller's name, or software."),
  physical_disks: optional(
    v.union([v.array(v.string()), v.pipe(v.array(object), v.minLength(2))]),
    "The disks to use, by name or by device hints; needs controller.",
  ),
};

const logicalDisk = v.pipe(
  object,
  v.strictObject(logicalDiskProperties),
  v.check(
    (disk) => disk.physical_disks === undefined || disk.controller !== undefined,
    "physical_disks needs controller",
  ),
);

export const raidConfig = v.strictObject({
  logical_disks: v.pipe(
    v.array(logicalDisk),
    v.nonEmpty("expected at least one"),
    v.check(
      (disks) => disks.filter((disk) => disk.is_root_volume).length <= 1,
      "more than one is the root volume",
    ),
  ),
});

export type LogicalDisk = v.InferOutput<typeof logicalDisk>;
