import { invalid } from "../../errors.ts";
import type { LogicalDisk } from "./config-schema.ts";

export interface Level {
  /** Redfish's name for it. */
  raidType: string;
  /** How many of so many drives hold data, or 0 if it cannot be built from them. */
  dataDrives(count: number): number;
}

const even = (count: number) => count % 2 === 0;

export const LEVELS = new Map<string, Level>([
  ["0", { raidType: "RAID0", dataDrives: (count) => count }],
  ["1", { raidType: "RAID1", dataDrives: (count) => (count === 2 ? 1 : 0) }],
  ["5", { raidType: "RAID5", dataDrives: (count) => (count >= 3 ? count - 1 : 0) }],
  ["6", { raidType: "RAID6", dataDrives: (count) => (count >= 4 ? count - 2 : 0) }],
  ["1+0", { raidType: "RAID10", dataDrives: (count) => (count >= 4 && even(count) ? count / 2 : 0) }],
  ["5+0", { raidType: "RAID50", dataDrives: (count) => (count >= 6 && even(count) ? count - 2 : 0) }],
  ["6+0", { raidType: "RAID60", dataDrives: (count) => (count >= 8 && even(count) ? count - 4 : 0) }],
]);

export const levelNamed = (raidType: string | null) =>
  [...LEVELS].find(([, level]) => level.raidType === raidType);

export function refuseScsi(disks: LogicalDisk[]): void {
  if (disks.some((disk) => disk.interface_type === "scsi")) {
    throw invalid("interface type `scsi` not supported by Redfish RAID");
  }
}
