/** Logical volumes, in the groups that the bridge's config allows. */
import * as v from "valibot";
import type { Device, LogicalVolume, StorageUnit } from "../../../src/bridges/protocol/disks.ts";
import { CommandFailure } from "../../handler.ts";
import type { HostBasics } from "../host.ts";
import { runTool } from "./tool.ts";

const lvm = (...args: string[]) => runTool("lvm", ...args);

function allowed({ config }: HostBasics, vg: string): string {
  if (config.volume_groups.includes(vg)) return vg;
  const advice = "Check volume_groups in the bridge's config.";
  throw new CommandFailure("refused", `The volume group '${vg}' is not for instances. ${advice}`);
}

const nameOf = (host: HostBasics, { vg, name }: LogicalVolume) => `${allowed(host, vg)}/${name}`;

export const volumePath = (host: HostBasics, volume: LogicalVolume) => `/dev/${nameOf(host, volume)}`;

const reportShape = v.object({
  report: v.tuple([v.record(v.string(), v.array(v.record(v.string(), v.string())))]),
});

async function report<Field extends string>(host: HostBasics, command: string, fields: Field[]) {
  const { volume_groups } = host.config;
  if (volume_groups.length === 0) return [];
  const options = ["--reportformat=json", "--units=m", "--nosuffix", `--options=vg_name,${fields}`];
  const { report } = v.parse(reportShape, JSON.parse(await lvm(command, ...options)));
  // LVM gives each field that is asked for.
  const rows = Object.values(report[0]).flat() as Record<Field | "vg_name", string>[];
  return rows.filter((row) => volume_groups.includes(row.vg_name));
}

const mebibytes = (text: string) => Math.floor(Number(text));

export type VolumeFinder = (volume: LogicalVolume) => (Device & { active: boolean }) | null;

/** One look at all of them. */
export async function findVolumes(host: HostBasics): Promise<VolumeFinder> {
  const rows = await report(host, "lvs", [
    "lv_name",
    "lv_size",
    "lv_attr",
    "lv_kernel_major",
    "lv_kernel_minor",
  ]);
  return (volume) => {
    const path = volumePath(host, volume);
    const row = rows.find((each) => each.vg_name === volume.vg && each.lv_name === volume.name);
    if (!row) return null;
    const active = row.lv_attr[4] === "a";
    return {
      path,
      major: active ? Number(row.lv_kernel_major) : null,
      minor: active ? Number(row.lv_kernel_minor) : null,
      size: mebibytes(row.lv_size),
      faulty: row.lv_attr[0] === "v" || row.lv_attr[8] === "p",
      active,
    };
  };
}

/** With as many of the stripes as there is room for. */
export async function createVolume(
  host: HostBasics,
  volume: LogicalVolume,
  size: number,
  stripes: number,
): Promise<void> {
  const options = ["--yes", `--size=${size}m`, `--name=${volume.name}`, "--addtag=rackwire"];
  await lvm("lvcreate", ...options, `--stripes=${stripes}`, allowed(host, volume.vg)).catch((error) => {
    if (stripes === 1) throw error;
    return createVolume(host, volume, size, stripes - 1);
  });
}

export const activateVolume = (host: HostBasics, volume: LogicalVolume) =>
  lvm("lvchange", "--activate=y", nameOf(host, volume));

export const growVolume = (host: HostBasics, volume: LogicalVolume, size: number) =>
  lvm("lvextend", `--size=${size}m`, nameOf(host, volume));

/** LVM refuses one that is open. */
export const removeVolumes = (host: HostBasics, volumes: LogicalVolume[]) =>
  lvm("lvremove", "--force", ...volumes.map((volume) => nameOf(host, volume)));

function unit(name: string, size: string, free: string, allocatable: boolean): StorageUnit {
  const sizes = { size: mebibytes(size), free: mebibytes(free) };
  return { name, ...sizes, used: sizes.size - sizes.free, allocatable };
}

export const listGroups = async (host: HostBasics): Promise<StorageUnit[]> =>
  (await report(host, "vgs", ["vg_size", "vg_free"])).map((row) =>
    unit(row.vg_name, row.vg_size, row.vg_free, true),
  );

export const listPhysicalVolumes = async (host: HostBasics): Promise<StorageUnit[]> =>
  (await report(host, "pvs", ["pv_name", "pv_size", "pv_free", "pv_attr"])).map((row) =>
    unit(row.pv_name, row.pv_size, row.pv_free, row.pv_attr.startsWith("a")),
  );

export async function setAllocatable(host: HostBasics, name: string, allocatable: boolean): Promise<void> {
  const found = (await listPhysicalVolumes(host)).find((each) => each.name === name);
  if (!found) throw new CommandFailure("refused", `'${name}' is in none of the bridge's volume_groups.`);
  if (found.allocatable !== allocatable)
    await lvm("pvchange", `--allocatable=${allocatable ? "y" : "n"}`, found.name);
}

export const repairGroup = (host: HostBasics, vg: string) =>
  lvm("vgreduce", "--removemissing", "--force", allowed(host, vg));
