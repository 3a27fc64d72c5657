import type { CommandArgs } from "../../../src/bridges/protocol/commands.ts";
import { DRBD_META_SIZE, type diskCommands, type GuestDisk } from "../../../src/bridges/protocol/disks.ts";
import { CommandFailure, type Handlers, type Run } from "../../handler.ts";
import type { Host, HostOf } from "../host.ts";
import { copyBlocks, wipe } from "./blocks.ts";
import { devicePath, finderFor, logicalVolumesOf, lookAtDisks, missing } from "./devices.ts";
import { createMetadata, isMirrored, lowerMirror, mirrorPath, raiseMirror, resizeMirror } from "./drbd.ts";
import { createFile, describeFolder, growFile, removeFile, renameFile } from "./files.ts";
import * as lvm from "./lvm.ts";
import { settle } from "./mirror-state.ts";

async function dataOf(host: Host, disk: GuestDisk) {
  const data = (await lookAtDisks(host, [disk]))[0]?.data;
  if (data) return data;
  throw missing(disk);
}

async function create(host: Host, args: CommandArgs<"disks.create">, { signal }: Run): Promise<void> {
  const find = await finderFor(host, args.disks);
  for (const disk of args.disks) {
    signal.throwIfAborted();
    const [data, meta] = logicalVolumesOf(disk);
    if ("path" in disk.volume) await createFile(host, disk.volume, disk.size);
    if (data && !find(data)) await lvm.createVolume(host, data, disk.size, args.stripes.data);
    if (meta && !find(meta)) await lvm.createVolume(host, meta, DRBD_META_SIZE, args.stripes.meta);
    if (meta && isMirrored(disk)) {
      // `drbdmeta` would build on what an earlier disk has left at the start of these extents.
      await wipe(lvm.volumePath(host, meta), 0, 1, signal);
      await createMetadata(host, disk);
    }
    if (!args.wipe) continue;
    const { path, size } = await dataOf(host, disk);
    await wipe(path, 0, size, signal);
  }
}

async function activate(host: Host, args: CommandArgs<"disks.activate">, { signal }: Run) {
  const find = await finderFor(host, args.disks);
  const paths = [];
  const warnings: string[] = [];
  for (const disk of args.disks) {
    const volumes = logicalVolumesOf(disk);
    const hasVolumes = volumes.every((volume) => find(volume)?.faulty === false);
    if (hasVolumes)
      for (const volume of volumes) if (!find(volume)?.active) await lvm.activateVolume(host, volume);
    if (isMirrored(disk) && disk.link) {
      await raiseMirror(host, disk, { ...args, link: disk.link, hasVolumes, warnings }, signal);
      paths.push(mirrorPath(disk));
    } else paths.push(await devicePath(host, disk));
  }
  return { paths, warnings };
}

async function remove(host: Host, disks: GuestDisk[]): Promise<void> {
  const find = await finderFor(host, disks);
  for (const disk of disks) {
    if ("path" in disk.volume) await removeFile(host, disk.volume);
    if (isMirrored(disk)) await lowerMirror(disk);
  }
  const volumes = disks.flatMap(logicalVolumesOf).filter(find);
  if (volumes.length > 0) await lvm.removeVolumes(host, volumes);
}

async function grow(host: Host, { disk, ...args }: CommandArgs<"disks.grow">, run: Run) {
  const before = await dataOf(host, disk);
  const from = Number(run.resumed?.from ?? before.size);
  if (args.wipe) await run.checkpoint({ from });
  const [volume] = logicalVolumesOf(disk);
  if (before.size < disk.size)
    await (volume ? lvm.growVolume(host, volume, disk.size) : growFile(before, disk.size));
  if (args.wipe) await wipe(before.path, from, (await dataOf(host, disk)).size, run.signal);
  if (!args.guest) return {};
  if (isMirrored(disk)) await resizeMirror(disk);
  try {
    for (const driver of host.drivers.values()) await driver.resizeDisk?.(args.guest, disk);
    return {};
  } catch (error) {
    // The disk has grown all the same.
    return { warning: error instanceof CommandFailure ? error.message : "The hypervisor did not answer." };
  }
}

async function listUnits(host: Host, { type, name }: CommandArgs<"storage.list">) {
  if (type === "file" || type === "sharedfile")
    return [await describeFolder(host, { type, path: name ?? "" })];
  const units = await (type === "lvm-vg" ? lvm.listGroups(host) : lvm.listPhysicalVolumes(host));
  return units.filter((unit) => name === undefined || unit.name === name);
}

const done = () => ({});

/** `onChange` is called when a volume group's free space may have changed, so that it is reported at once. */
export function diskHandlers(
  hostOf: HostOf,
  onChange: (host: Host) => void,
): Handlers<keyof typeof diskCommands> {
  const changing = <Value>(name: string, work: (host: Host) => Promise<Value>) => {
    const host = hostOf(name);
    return work(host).finally(() => host.config.volume_groups.length > 0 && onChange(host));
  };
  return {
    "disks.create": (args, run) => changing(args.host, (host) => create(host, args, run)).then(done),
    "disks.activate": (args, run) => activate(hostOf(args.host), args, run),
    async "disks.deactivate"({ host, disks }) {
      hostOf(host);
      for (const disk of disks.filter(isMirrored)) await lowerMirror(disk);
      return {};
    },
    "disks.remove": ({ host, disks }) => changing(host, (own) => remove(own, disks)).then(done),
    "disks.grow": (args, run) => changing(args.host, (host) => grow(host, args, run)),
    async "disks.copy"({ host, from, to }, { signal }) {
      const [source, target] = [await devicePath(hostOf(host), from), await devicePath(hostOf(host), to)];
      await copyBlocks(source, target, { size: from.size, sparse: "path" in to.volume }, signal);
      return {};
    },
    async "disks.rename"({ host, files }) {
      for (const { from, to } of files) await renameFile(hostOf(host), from, to);
      return {};
    },
    "disks.settle": async ({ minors, withinSeconds }, { signal }) => ({
      mirrors: await settle(minors, withinSeconds * 1000, signal),
    }),
    "disks.look": async ({ host, disks }) => ({ disks: await lookAtDisks(hostOf(host), disks) }),
    "storage.list": async (args) => ({ units: await listUnits(hostOf(args.host), args) }),
    "storage.allow": ({ host, physicalVolume, allocatable }) =>
      lvm.setAllocatable(hostOf(host), physicalVolume, allocatable).then(done),
    "storage.repair": ({ host, vg }) => changing(host, (own) => lvm.repairGroup(own, vg)).then(done),
  };
}
