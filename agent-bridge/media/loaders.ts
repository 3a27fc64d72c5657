/** The boot loaders that go on an ISO, which are the host's. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { BootMode } from "../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../handler.ts";

/** Debian's, then Fedora's. */
const USUAL_DIRECTORIES = [
  "/usr/lib/ISOLINUX",
  "/usr/lib/syslinux/modules/bios",
  "/usr/lib/systemd/boot/efi",
  "/usr/share/syslinux",
];

export interface Loaders {
  bios?: { isolinux: Buffer; ldlinux: Buffer } | undefined;
  /** `name` is what the firmware looks for. */
  uefi?: { name: string; systemdBoot: Buffer } | undefined;
}

interface Wanted {
  arm: boolean;
  /** It is an error if the loader of one of these is missing. */
  modes: BootMode[];
  /** Searched in place of the usual ones. */
  directory?: string | undefined;
}

export async function findLoaders({ arm, modes, directory }: Wanted): Promise<Loaders> {
  const read = (name: string) => {
    const path = (directory ? [directory] : USUAL_DIRECTORIES)
      .map((each) => join(each, name))
      .find(existsSync);
    return path === undefined ? undefined : readFile(path);
  };
  const architecture = arm ? "aa64" : "x64";
  const efiFile = `systemd-boot${architecture}.efi`;
  const [isolinux, ldlinux, systemdBoot] = await Promise.all(
    ["isolinux.bin", "ldlinux.c32", efiFile].map(read),
  );
  const loaders: Loaders = {
    bios: !arm && isolinux && ldlinux ? { isolinux, ldlinux } : undefined,
    uefi: systemdBoot && { name: `BOOT${architecture.toUpperCase()}.EFI`, systemdBoot },
  };
  const missing = modes.find((mode) => !loaders[mode]);
  if (!missing) return loaders;
  if (missing === "bios" && arm)
    throw new CommandFailure("refused", "An aarch64 machine boots only under UEFI. Check its boot mode.");
  const [files, packages] =
    missing === "bios"
      ? ["isolinux.bin and ldlinux.c32", "isolinux syslinux-common"]
      : [efiFile, `systemd-boot-efi${arm ? ":arm64" : ""}`];
  const remedy = directory
    ? `Copy that to ${directory} from the Debian packages: ${packages}`
    : `Install that on this host (Debian: ${packages})`;
  throw new CommandFailure(
    "refused",
    `An ISO that boots under ${missing.toUpperCase()} needs ${files}. ${remedy}, or give a ready ISO.`,
  );
}
