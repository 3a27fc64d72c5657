/** Disks stay where Ganeti has them. A host still decides which folders and volume groups it allows. */
import type * as v from "valibot";
import type { JsonObject } from "../../json.ts";
import { notSupported, wrongInput } from "../conventions/errors.ts";
import type { Disk, DiskVolume } from "../disks/disk-schema.ts";
import { checkDiskNames } from "../disks/request.ts";
import type { Instance } from "../instances/store.ts";
import { supportedTemplate } from "../parameters/kinds.ts";
import { parsed } from "./carrying.ts";
import { diskDocument } from "./document-schema.ts";

const logicalVolume = ([vg, name]: [string, string]) => ({ vg, name });

function volumeOf(disk: v.InferOutput<typeof diskDocument>): DiskVolume {
  if (disk.dev_type === "plain") return { type: "plain", ...logicalVolume(disk.logical_id) };
  if (disk.dev_type !== "drbd")
    return { type: disk.dev_type, path: disk.logical_id[1], driver: disk.logical_id[0] };
  const [one, other, port, minor, otherMinor] = disk.logical_id;
  const [data, meta] = disk.children;
  const volumes = { data: logicalVolume(data.logical_id), meta: logicalVolume(meta.logical_id) };
  const replicas = [
    { node: one, minor, ...volumes },
    { node: other, minor: otherMinor, ...volumes },
  ];
  return { type: "drbd", port, replicas };
}

function secondaryOf(disks: Disk[], primary: string): string | null {
  const pairs = disks.flatMap(({ volume }) =>
    volume.type === "drbd" ? [volume.replicas.map(({ node }) => node)] : [],
  );
  if (pairs.length === 0) return null;
  const secondary = pairs.flat().find((node) => node !== primary);
  if (secondary && pairs.every((pair) => pair.includes(primary) && pair.includes(secondary)))
    return secondary;
  throw wrongInput("Its disks are not all mirrored between its primary node and one other.");
}

export function disksOf(
  template: string,
  given: JsonObject[],
  primary: string,
): Pick<Instance, "disk_template" | "disks" | "secondary_node"> {
  if (template === "mixed" || given.some(({ dev_type }) => dev_type !== template))
    throw notSupported("disks of several templates in one instance");
  const disk_template = supportedTemplate(template);
  const disks = given.map((each, index) => {
    const document = parsed(diskDocument, each, `disk ${index}'s `);
    const { uuid, name, size, mode, spindles } = document;
    return { uuid, name, size, mode, spindles, volume: volumeOf(document) };
  });
  checkDiskNames(disks);
  return { disk_template, disks, secondary_node: secondaryOf(disks, primary) };
}
