import { existsSync } from "node:fs";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Log } from "../log.ts";

/** Values of DHCP option 93. */
export const ARCHITECTURE = { bios: 0, uefi: 7, uefiBytecode: 9, arm: 11 };

/** `names` are what distributions call the binary. */
const FIRMWARES = [
  { file: "undionly.kpxe", label: "BIOS", architectures: [ARCHITECTURE.bios], names: ["undionly.kpxe"] },
  {
    file: "snponly.efi",
    label: "UEFI x86-64",
    architectures: [ARCHITECTURE.uefi, ARCHITECTURE.uefiBytecode],
    names: ["snponly.efi", "ipxe-snponly-x86_64.efi"],
  },
  {
    file: "snponly-arm64.efi",
    label: "UEFI arm64",
    architectures: [ARCHITECTURE.arm],
    names: ["snponly-arm64.efi", "arm64-efi/snponly.efi", "ipxe-arm64.efi"],
  },
];

export interface IpxeBinary {
  file: string;
  architectures: number[];
}

export const findIpxe = (source: string) =>
  FIRMWARES.flatMap((firmware) => {
    const path = firmware.names.map((name) => join(source, name)).find(existsSync);
    return path ? [{ ...firmware, path }] : [];
  });

/** Copies the binaries that exist into a TFTP root of their own, so that TFTP serves nothing else. */
export async function installIpxe(source: string, tftpRoot: string, log: Log): Promise<IpxeBinary[]> {
  await rm(tftpRoot, { recursive: true, force: true });
  await mkdir(tftpRoot, { recursive: true });
  const installed = findIpxe(source);
  for (const { path, file } of installed) await copyFile(path, join(tftpRoot, file));
  if (installed.length === 0) {
    throw new Error(
      `${source} has neither undionly.kpxe nor snponly.efi. Install iPXE (Debian: ipxe), or set netboot.ipxe_directory.`,
    );
  }
  log.info("found iPXE", { directory: source, firmware: installed.map(({ label }) => label).join(", ") });
  return installed;
}
