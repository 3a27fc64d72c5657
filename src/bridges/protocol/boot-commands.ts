/** The commands that prepare the bridge itself: its image cache, its boot server, and the media that it serves. */
import * as v from "valibot";
import { bmc, bootMode } from "./bmc.ts";

export const CHECKSUM_ALGORITHMS = ["md5", "sha256", "sha512"] as const;

/** In `hello`: the bridge boots media and instances, and reports the stages of a boot. */
export const BOOT_FEATURE = "boot-media";

/** What a bridge can see of a boot, in order. */
export const BOOT_STAGES = ["dhcp-offer", "boot-file", "script", "medium", "kernel", "ramdisk"] as const;

const nothing = v.object({});
const text = v.optional(v.string());
const flag = v.optional(v.boolean());
const digest = v.object({ algorithm: v.picklist(CHECKSUM_ALGORITHMS), value: v.string() });

/** For `oci:` URLs. A bridge that would skip this refuses those. */
const pull = v.optional(v.object({ secret: text, architecture: text }));

export const image = v.object({
  /** `http:`, `https:`, `file:` or `oci:`. */
  url: v.string(),
  /** A digest, or the URL of a file that lists one. Only a `file:` or `oci:` image may have neither. */
  checksum: v.optional(v.union([digest, v.object({ url: v.string() })])),
  /** The format that the user declared. The image is refused if it has another. */
  format: v.optional(v.picklist(["raw", "qcow2"])),
  pull,
});

/** What is left out comes from the bridge's config. */
const linuxFields = {
  kernel: text,
  ramdisk: text,
  /** `%default%` stands for the bridge's own arguments. */
  kernelArguments: text,
  pull,
};
const linux = v.object({ type: v.literal("linux"), ...linuxFields });
/** With `direct`, the machine or its BMC gets the URL itself, and not the bridge's copy. */
const iso = v.object({ type: v.literal("iso"), url: v.string(), direct: flag, pull });

const iscsiDrive = v.object({
  /** Several are ways to the same volume. */
  paths: v.array(v.object({ host: v.string(), port: v.number(), lun: v.number(), iqn: v.string() })),
  username: text,
  password: text,
});
export const volumeSystem = v.object({
  type: v.literal("volumes"),
  initiator: text,
  /** The first is booted. */
  drives: v.array(iscsiDrive),
  /** IP addresses that are known to be the machine's. */
  addresses: v.array(v.string()),
});

/** Of an ISO that the bridge makes. */
const firmware = v.object({ bootMode, arm: v.boolean(), bootloader: text });

const addressed = {
  macs: v.array(v.string()),
  /** False leaves their DHCP to OVN. A bridge that would skip this refuses the `netboot.locate` that follows. */
  dhcp: flag,
};

export const bootCommands = {
  /** Downloads and verifies an image, unless the cache has it. `checksum` is what a checksum file gave. */
  "image.cache": {
    args: v.object({ image }),
    result: v.object({
      format: v.picklist(["raw", "qcow2"]),
      bytes: v.number(),
      checksum: v.optional(digest),
    }),
  },

  /** Makes these MAC addresses boot the agent. An older control plane would refuse the reports. */
  "netboot.set": { args: v.object({ ...addressed, ...linuxFields, reportsStages: flag }), result: nothing },
  /** Makes them boot an instance that is not on a disk of theirs. */
  "netboot.set-instance": {
    args: v.object({ ...addressed, system: v.variant("type", [linux, iso, volumeSystem]) }),
    result: nothing,
  },
  /** What another DHCP server must tell a machine. Without `tftp`, only a machine that has iPXE can boot. */
  "netboot.locate": {
    query: true,
    args: v.object({ bootMode, arm: v.boolean() }),
    result: v.object({
      scriptUrl: v.string(),
      tftp: v.optional(v.object({ address: v.pipe(v.string(), v.ipv4()), file: v.string() })),
    }),
  },
  /** From now on, a network boot of this node falls through to its disk. */
  "netboot.clear": { args: nothing, result: nothing },

  /** Downloads and checks all that booting this takes, so that a mistake is found before a machine is stopped. */
  "system.cache": {
    args: v.object({ system: v.variant("type", [linux, iso]), firmware: v.optional(firmware) }),
    result: nothing,
  },
  /** Serves a medium, and gives the BMC its URL: for a virtual drive, or as the next HTTP boot. */
  "medium.attach": {
    args: v.object({
      bmc,
      drive: v.picklist(["cdrom", "disk", "http"]),
      content: v.variant("type", [
        v.object({ ...linux.entries, firmware, networkData: text }),
        iso,
        v.object({ type: v.literal("config-drive") }),
        /** The agent's parameters, for an ISO that does not have them. */
        v.object({ type: v.literal("parameters"), kernelArguments: text }),
      ]),
      /** It boots the agent, and not an instance. */
      agent: v.boolean(),
      /** The agent's, which goes on a medium that the bridge makes. */
      token: v.optional(v.pipe(v.string(), v.regex(/^[\w-]+$/))),
      /** The boot server as this BMC sees it. */
      baseUrl: text,
    }),
    result: nothing,
  },
  /** Takes back the node's media, whichever bridge attached them. */
  "medium.detach": {
    args: v.object({ bmc, drives: v.array(v.picklist(["cdrom", "disk", "http"])) }),
    result: nothing,
  },
  /** Stops serving the node's media, and leaves its BMC alone. An older bridge refuses it. */
  "medium.forget": { args: nothing, result: nothing },
} as const;

export type Image = v.InferOutput<typeof image>;
export type Pull = v.InferOutput<typeof pull>;
export type LinuxSystem = v.InferOutput<typeof linux>;
export type IsoSystem = v.InferOutput<typeof iso>;
export type VolumeSystem = v.InferOutput<typeof volumeSystem>;
export type BootFirmware = v.InferOutput<typeof firmware>;
export type BootStage = (typeof BOOT_STAGES)[number];
