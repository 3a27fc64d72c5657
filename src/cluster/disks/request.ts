/** A disk as a caller asks for it. As upstream, the route checks only its shape, and the job the rest. */
import * as v from "valibot";
import { lvmName } from "../../bridges/protocol/disk-parameters.ts";
import { notSupported, OpError, refused, wrongInput } from "../conventions/errors.ts";
import { dictionary, nonEmpty, whole } from "../conventions/scalars.ts";
import type { Disk } from "./disk-schema.ts";

export const MAX_DISKS = 16;
const LARGEST_SIZE = 2 ** 30;

export type DiskRequest = Record<string, string | number | null | undefined>;

export const diskRequest: v.GenericSchema<unknown, DiskRequest> = v.pipe(
  dictionary,
  v.record(nonEmpty, v.union([nonEmpty, whole])),
);

export type DiskSpec = Pick<Disk, "size" | "mode" | "name"> & { vg?: string; metavg?: string };

const mistyped = (message: string) => new OpError("TypeEnforcementError", message);
const UNITS: Record<string, number> = { m: 1, g: 1024, t: 1024 ** 2 };

export function checkedSize(size: number): number {
  if (size >= 1 && size <= LARGEST_SIZE) return size;
  throw wrongInput(`Invalid disk size '${size}'`);
}

/** In MiB or with a unit, rounded up to whole extents. */
function parseSize(given: string | number): number {
  const [, amount, unit = "m"] = /^(\d+\.?\d*|\.\d+)\s*(?:([mgt])(?:i?b)?)?$/i.exec(String(given)) ?? [];
  if (!amount) throw mistyped(`'size' (value ${given}) is not a valid size. error: Invalid format`);
  return checkedSize(Math.ceil((Number(amount) * (UNITS[unit.toLowerCase()] ?? 1)) / 4) * 4);
}

const KEYS = ["size", "mode", "name", "vg", "metavg", "dev_type", "access", "adopt", "provider", "spindles"];

/** The values that the request sets. */
export function diskChanges(request: DiskRequest): Partial<DiskSpec> {
  const unknown = Object.keys(request).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw mistyped(`Unknown parameter '${unknown}'`);
  const text = (key: string) => {
    const value = request[key] ?? undefined;
    if (typeof value === "number") throw mistyped(`'${key}' (value ${value}) is not a valid string`);
    return value;
  };
  if (text("adopt")) throw notSupported("adopting a volume");
  if (text("provider")) throw notSupported("external storage providers");
  if ((text("access") ?? "kernelspace") !== "kernelspace") throw notSupported("userspace disk access");
  if (request.spindles !== undefined && request.spindles !== null)
    throw wrongInput("Spindles in instance disks cannot be specified when exclusive storage is not active");

  const changes: Partial<DiskSpec> = {};
  const [mode, name] = [text("mode"), text("name")];
  if (mode === "rw" || mode === "ro") changes.mode = mode;
  else if (mode !== undefined) throw wrongInput(`Invalid disk access mode '${mode}'`);
  if (request.size !== undefined && request.size !== null) changes.size = parseSize(request.size);
  if (name !== undefined) changes.name = name.toLowerCase() === "none" ? null : name;
  for (const key of ["vg", "metavg"] as const) {
    const group = text(key);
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
