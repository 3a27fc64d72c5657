/** The commands that prepare the bridge itself: its image cache and its boot server. */
import * as v from "valibot";
import { BOOT_MODES } from "./bmc-commands.ts";

export const CHECKSUM_ALGORITHMS = ["md5", "sha256", "sha512"] as const;

const nothing = v.object({});
const digest = v.object({ algorithm: v.picklist(CHECKSUM_ALGORITHMS), value: v.string() });

export const image = v.object({
  /** `http:`, `https:` or `file:`. */
  url: v.string(),
  /** A digest, or the URL of a file that lists one. Only a `file:` image may have neither. */
  checksum: v.optional(v.union([digest, v.object({ url: v.string() })])),
  /** The format that the user declared. The image is refused if it has another. */
  format: v.optional(v.picklist(["raw", "qcow2"])),
});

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

  /** Makes these MAC addresses boot the agent. What is left out comes from the bridge's config. */
  "netboot.set": {
    args: v.object({
      macs: v.array(v.string()),
      /** False leaves their DHCP to OVN. A bridge that would skip this refuses the `netboot.locate` that follows. */
      dhcp: v.optional(v.boolean()),
      kernel: v.optional(v.string()),
      ramdisk: v.optional(v.string()),
      /** `%default%` stands for the bridge's own arguments. */
      kernelArguments: v.optional(v.string()),
    }),
    result: nothing,
  },
  /** What another DHCP server must tell a machine. Without `tftp`, only a machine that has iPXE can boot. */
  "netboot.locate": {
    query: true,
    args: v.object({ bootMode: v.picklist(BOOT_MODES), arm: v.boolean() }),
    result: v.object({
      scriptUrl: v.string(),
      tftp: v.optional(v.object({ address: v.pipe(v.string(), v.ipv4()), file: v.string() })),
    }),
  },
  /** From now on, a network boot of this node falls through to its disk. */
  "netboot.clear": { args: nothing, result: nothing },
} as const;

export type Image = v.InferOutput<typeof image>;
