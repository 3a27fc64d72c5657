/** Finds a disk's parts on this host. */
import { stat } from "node:fs/promises";
import type { DiskState, GuestDisk, LogicalVolume } from "../../../src/bridges/protocol/disks.ts";
import { CommandFailure } from "../../handler.ts";
import type { HostBasics } from "../host.ts";
import { findMirror, isMirrored, mirrorPath } from "./drbd.ts";
import { findFile } from "./files.ts";
import { findVolumes, type VolumeFinder, volumePath } from "./lvm.ts";

/** The one that holds the data comes first. */
export function logicalVolumesOf({ volume }: GuestDisk): LogicalVolume[] {
  if (volume.type === "drbd") return [volume.data, volume.meta];
  return volume.type === "plain" ? [volume] : [];
}

/** It spares a host with only files the call to LVM. */
export const finderFor = async (host: HostBasics, disks: GuestDisk[]): Promise<VolumeFinder> =>
  disks.flatMap(logicalVolumesOf).length > 0 ? findVolumes(host) : () => null;

export async function lookAtDisks(host: HostBasics, disks: GuestDisk[]): Promise<DiskState[]> {
  const find = await finderFor(host, disks);
  return Promise.all(
    disks.map(async (disk) => {
      if ("path" in disk.volume) return { data: await findFile(host, disk.volume), meta: null, mirror: null };
      const [data = null, meta = null] = logicalVolumesOf(disk).map(find);
      return { data, meta, mirror: isMirrored(disk) ? await findMirror(disk) : null };
    }),
  );
}

export const missing = ({ uuid }: GuestDisk) =>
  new CommandFailure("failed", `The disk ${uuid} is missing or not active on this host.`);

async function activePath(host: HostBasics, disk: GuestDisk): Promise<string | undefined> {
  const { volume } = disk;
  if ("path" in volume) return (await findFile(host, volume))?.path;
  if (isMirrored(disk)) return (await findMirror(disk))?.role === "Primary" ? mirrorPath(disk) : undefined;
  const [path] = logicalVolumesOf(disk).map((each) => volumePath(host, each));
  return path && (await stat(path).catch(() => undefined))?.isBlockDevice() ? path : undefined;
}

/** The checked path of an active disk, for QEMU and OS scripts. It holds raw data, and may have commas. */
export async function devicePath(host: HostBasics, disk: GuestDisk): Promise<string> {
  const path = await activePath(host, disk);
  if (path) return path;
  throw missing(disk);
}
