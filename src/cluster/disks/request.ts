/** A disk as a caller asks for it. As upstream, the route checks only its shape, and the job the rest. */
import * as v from "valibot";
import { lvmName } from "../../bridges/protocol/disk-parameters.ts";
import { notSupported, refused, wrongInput } from "../conventions/errors.ts";
import { dictionary, nonEmpty, nonNegative, whole } from "../conventions/scalars.ts";
import { type Types, typed } from "../parameters/typing.ts";
import type { Disk } from "./disk-schema.ts";

export const MAX_DISKS = 16;
const LARGEST_SIZE = 2 ** 30;

export type DiskRequest = Record<string, string | number | null | undefined>;

export const diskRequest: v.GenericSchema<unknown, DiskRequest> = v.pipe(
  dictionary,
  v.record(nonEmpty, v.union([nonEmpty, whole])),
);

export const diskIndex = v.pipe(nonNegative, v.maxValue(MAX_DISKS));

export type DiskSpec = Pick<Disk, "size" | "mode" | "name"> & { vg?: string; metavg?: string };

export function checkedSize(size: number): number {
  if (size >= 1 && size <= LARGEST_SIZE) return size;
  throw wrongInput(`Invalid disk size '${size}'`);
}

const TEXTS = ["mode", "name", "vg", "metavg", "dev_type", "access", "adopt", "provider"];
const TYPES: Types = {
  size: "size",
  spindles: "integer",
  ...Object.fromEntries(TEXTS.map((key) => [key, "string"])),
};

/** The values that the request sets. */
export function diskChanges(request: DiskRequest): Partial<DiskSpec> {
  const given = typed(
    TYPES,
    Object.fromEntries(Object.entries(request).filter(([, value]) => value !== null && value !== undefined)),
  );
  const { size, mode, name } = given;
  if (given.adopt) throw notSupported("adopting a volume");
  if (given.provider) throw notSupported("external storage providers");
  if ((given.access ?? "kernelspace") !== "kernelspace") throw notSupported("userspace disk access");
  if (given.spindles !== undefined)
    throw wrongInput("Spindles in instance disks cannot be specified when exclusive storage is not active");

  const changes: Partial<DiskSpec> = {};
  if (mode === "rw" || mode === "ro") changes.mode = mode;
  else if (mode !== undefined) throw wrongInput(`Invalid disk access mode '${mode}'`);
  if (typeof size === "number") changes.size = checkedSize(size);
  if (typeof name === "string") changes.name = name.toLowerCase() === "none" ? null : name;
  for (const key of ["vg", "metavg"] as const) {
    const group = given[key];
    if (group === undefined) continue;
    if (!v.is(lvmName, group)) throw wrongInput(`Invalid volume group name '${group}'`);
    changes[key] = group;
  }
  return changes;
}

export function diskSpec(request: DiskRequest): DiskSpec {
  const { size, ...rest } = diskChanges(request);
  if (size === undefined) throw wrongInput("Missing disk size");
  return { size, mode: "rw", name: null, ...rest };
}

/** For all the disks that an instance is to have. A name must not be taken for an index or a uuid. */
export function checkDiskNames(disks: Pick<Disk, "name" | "uuid">[]): void {
  const taken = new Set(disks.map(({ uuid }) => uuid));
  for (const { name } of disks) {
    if (name === null) continue;
    if (/^\s*[-+]?\d+\s*$/.test(name))
      throw wrongInput(`Invalid name '${name}'. Purely numeric disk names are not allowed`);
    if (name.length > 255 || /\p{Cc}/u.test(name))
      throw wrongInput("A disk's name has at most 255 characters, and no control character");
    if (taken.has(name)) throw refused("resource_not_unique", `disk name '${name}' already used`);
    taken.add(name);
  }
}

export function diskAt(disks: Disk[], index: number): Disk {
  const disk = disks[index];
  if (disk) return disk;
  // Upstream's message, to the letter.
  throw wrongInput(`Invalid disk index: ${index} (instace has disks 0 to ${disks.length - 1}`);
}
