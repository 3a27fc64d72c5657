/** The lab's hardware. Between them, the machines cover both firmwares, BMC protocols and ways into iPXE. */
import type { BootMode } from "../../src/bridges/protocol/commands.ts";

export interface MachineSpec {
  name: string;
  mac: string;
  driver: "ipmi" | "redfish";
  bootMode: BootMode;
  /** Without QEMU's iPXE ROM, UEFI firmware must fetch iPXE over TFTP. */
  ipxeRom: boolean;
  /** Serial numbers, from /dev/vda on. */
  disks: string[];
  /** The agent picks no disk under 4 GiB unless a hint names it. */
  rootDisk: string;
  /** Of each disk, with `--debian`. A RAID mirror copies every byte. */
  largeDiskGib: number;
}

export const MACHINES: MachineSpec[] = [
  {
    name: "lab-bios",
    mac: "52:54:00:00:00:01",
    driver: "ipmi",
    bootMode: "bios",
    ipxeRom: true,
    disks: ["bios-root"],
    rootDisk: "bios-root",
    largeDiskGib: 8,
  },
  {
    name: "lab-uefi",
    mac: "52:54:00:00:00:02",
    driver: "redfish",
    bootMode: "uefi",
    ipxeRom: false,
    disks: ["uefi-spare", "uefi-root"],
    rootDisk: "uefi-root",
    largeDiskGib: 1,
  },
];
