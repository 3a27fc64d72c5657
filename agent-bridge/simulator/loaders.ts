import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Fills a `netboot.loader_directory` with boot loaders that only a simulated machine can run, and gives it. */
export function writeSimulatedLoaders(directory: string): string {
  mkdirSync(directory, { recursive: true });
  for (const name of ["isolinux.bin", "ldlinux.c32", "systemd-bootx64.efi", "systemd-bootaa64.efi"])
    writeFileSync(join(directory, name), "Rackwire simulated boot loader: not a program\n");
  return directory;
}
