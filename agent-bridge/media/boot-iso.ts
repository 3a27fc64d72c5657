/** An ISO that boots a kernel and a ramdisk: with isolinux under BIOS, and systemd-boot or a given GRUB under UEFI. */
import { fatImage } from "../images/fat.ts";
import { layOutIso } from "../images/iso9660.ts";
import type { FilePart, Part } from "../images/parts.ts";
import type { Loaders } from "./loaders.ts";

export interface BootIso {
  kernel: FilePart;
  ramdisk: FilePart;
  /** Must have passed `kernelArgumentsProblem`. */
  kernelArguments: string;
  loaders: Loaders;
  /** An EFI system partition with GRUB, in place of systemd-boot. */
  bootloader?: FilePart | undefined;
  /** The text of `network_data.json`. */
  networkData?: string | undefined;
  /** By which a ramdisk tells this medium from a config drive that is on the machine's disk. */
  publisher?: string | undefined;
}

const lines = (...each: string[]) => Buffer.from(`${each.join("\n")}\n`);

/** GRUB's config is a shell script. It puts the double quotes back around a word that has a space. */
function grubConfig(kernelArguments: string): Buffer {
  const words = kernelArguments.match(/(?:"[^"]*"|\S)+/g) ?? [];
  const quoted = words.map((word) => `'${word.replaceAll('"', "").replaceAll("'", "'\\''")}'`);
  return lines(
    "set timeout=0",
    "menuentry boot {",
    `linux /vmlinuz ${quoted.join(" ")}`,
    "initrd /initrd",
    "}",
  );
}

/** systemd-boot reads nothing but its own partition, so the kernel and the ramdisk go in it. */
function systemPartition({ kernel, ramdisk, kernelArguments, loaders: { uefi } }: BootIso) {
  if (!uefi) return undefined;
  return fatImage("BOOT", {
    EFI: { BOOT: { [uefi.name]: [uefi.systemdBoot] } },
    loader: {
      "loader.conf": [lines("default boot.conf", "timeout 0", "editor no")],
      entries: { "boot.conf": [lines("linux /vmlinuz", "initrd /initrd", `options ${kernelArguments}`)] },
    },
    vmlinuz: [kernel],
    initrd: [ramdisk],
  });
}

export function bootIso(iso: BootIso): Part[] {
  const { kernel, ramdisk, kernelArguments, loaders, bootloader, networkData, publisher } = iso;
  return layOutIso({
    // The labels that upstream's ramdisks look for.
    label: networkData ? "config-2" : "VMEDIA_BOOT_ISO",
    publisher,
    files: {
      ...(loaders.bios && {
        "isolinux/ldlinux.c32": loaders.bios.ldlinux,
        "isolinux/isolinux.cfg": lines(
          "default boot",
          "label boot",
          "linux /vmlinuz",
          "initrd /initrd",
          `append ${kernelArguments}`,
        ),
      }),
      ...(bootloader && {
        "EFI/BOOT/grub.cfg": grubConfig(kernelArguments),
        "boot/grub/grub.cfg": grubConfig(kernelArguments),
      }),
      ...(networkData && { "openstack/latest/network_data.json": Buffer.from(networkData) }),
      vmlinuz: kernel,
      initrd: ramdisk,
    },
    boot: { bios: loaders.bios?.isolinux, uefi: bootloader ? [bootloader] : systemPartition(iso) },
  });
}
