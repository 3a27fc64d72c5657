/**
 * Every command that the control plane can give a bridge, declared once for both ends.
 *
 * Released bridges must keep working: add commands and optional fields, never change or remove one.
 * Arguments may hold secrets; results never do, since the bridge writes them to its journal.
 */
import * as v from "valibot";

export const BOOT_DEVICES = ["pxe", "disk", "cdrom", "bios", "safe", "uefihttp"] as const;
export const BOOT_MODES = ["bios", "uefi"] as const;
export const CHECKSUM_ALGORITHMS = ["md5", "sha256", "sha512"] as const;

const bootDevice = v.picklist(BOOT_DEVICES);
const bootMode = v.picklist(BOOT_MODES);
const power = v.picklist(["on", "off"]);
const document = v.record(v.string(), v.unknown());
const nothing = v.object({});

const redfishBmc = v.object({
  protocol: v.literal("redfish"),
  /** Scheme, host and port, as in `https://192.0.2.7:8443`. */
  address: v.string(),
  /** The system's path. Without it, the BMC must have exactly one system. */
  systemId: v.optional(v.string()),
  username: v.optional(v.string()),
  password: v.optional(v.string()),
  /** `auto` tries a session, then HTTP Basic. */
  authType: v.picklist(["auto", "session", "basic"]),
  /** The system's trust store, no verification, a CA in PEM form, or a CA file on the bridge. */
  verify: v.union([v.boolean(), v.object({ ca: v.string() }), v.object({ caFile: v.string() })]),
});

const ipmiBmc = v.object({
  protocol: v.literal("ipmi"),
  address: v.string(),
  port: v.number(),
  username: v.optional(v.string()),
  password: v.optional(v.string()),
  privilege: v.picklist(["ADMINISTRATOR", "CALLBACK", "OPERATOR", "USER"]),
  version: v.picklist(["1.5", "2.0"]),
  cipherSuite: v.optional(v.number()),
  hexKgKey: v.optional(v.string()),
  /** Whether to stop the timer that clears the boot flags after 60 s. */
  disableBootTimeout: v.boolean(),
  /** Addresses and channels are decimal or `0x` numbers. */
  bridging: v.optional(
    v.object({
      localAddress: v.optional(v.string()),
      transitChannel: v.optional(v.string()),
      transitAddress: v.optional(v.string()),
      targetChannel: v.string(),
      targetAddress: v.string(),
    }),
  ),
});

const bmc = v.variant("protocol", [redfishBmc, ipmiBmc]);

const digest = v.object({ algorithm: v.picklist(CHECKSUM_ALGORITHMS), value: v.string() });

const image = v.object({
  /** `http:`, `https:` or `file:`. */
  url: v.string(),
  /** A digest, or the URL of a file that lists one. Only a `file:` image may have neither. */
  checksum: v.optional(v.union([digest, v.object({ url: v.string() })])),
  /** The format that the user declared. The image is refused if it has another. */
  format: v.optional(v.picklist(["raw", "qcow2"])),
});

/** How to reach a running ramdisk agent, as its heartbeat told. */
const agent = v.object({ url: v.string(), token: v.string(), ca: v.optional(v.string()) });

/** The node and its ports, in the form that the agent's steps read. */
const machine = { agent, node: document, ports: v.array(document) };
const stepKind = v.picklist(["clean", "deploy"]);

export const commands = {
  /** Ends the node's other running commands, and returns once they have stopped. */
  "commands.cancel": { args: nothing, result: nothing },

  "system.get": {
    args: v.object({ bmc }),
    result: v.object({ power, bootMode: v.nullable(bootMode), vendor: v.nullable(v.string()) }),
  },
  /** Returns once the BMC reports the wanted state. */
  "power.set": {
    args: v.object({
      bmc,
      target: v.picklist(["on", "off", "reboot", "soft-off", "soft-reboot"]),
      timeoutSeconds: v.number(),
    }),
    result: v.object({ power }),
  },
  "boot-device.get": {
    args: v.object({ bmc }),
    result: v.object({ device: v.nullable(bootDevice), persistent: v.nullable(v.boolean()) }),
  },
  "boot-device.supported": { args: v.object({ bmc }), result: v.object({ devices: v.array(bootDevice) }) },
  "boot-device.set": {
    args: v.object({ bmc, device: bootDevice, persistent: v.boolean(), bootMode: v.optional(bootMode) }),
    result: nothing,
  },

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
      kernel: v.optional(v.string()),
      ramdisk: v.optional(v.string()),
      /** `%default%` stands for the bridge's own arguments. */
      kernelArguments: v.optional(v.string()),
    }),
    result: nothing,
  },
  /** From now on, a network boot of this node falls through to its disk. */
  "netboot.clear": { args: nothing, result: nothing },

  "agent.get-steps": {
    args: v.object({ ...machine, kind: stepKind }),
    result: v.object({
      steps: v.array(
        v.object({
          interface: v.string(),
          step: v.string(),
          priority: v.number(),
          rebootRequested: v.boolean(),
          abortable: v.boolean(),
        }),
      ),
    }),
  },
  /** Returns once the step has ended. */
  "agent.run-step": {
    args: v.object({
      ...machine,
      kind: stepKind,
      step: v.object({ interface: v.string(), step: v.string(), args: document }),
    }),
    result: nothing,
  },
  /** With `configDrive`, the bridge fetches the node's from the control plane. */
  "agent.write-image": { args: v.object({ ...machine, image, configDrive: v.boolean() }), result: nothing },
  "agent.install-bootloader": { args: v.object({ agent, bootMode }), result: nothing },
  /** Flushes the agent's disk caches. */
  "agent.sync": { args: v.object({ agent }), result: nothing },
} as const;

export type CommandName = keyof typeof commands;
export type CommandArgs<Name extends CommandName> = v.InferOutput<(typeof commands)[Name]["args"]>;
export type CommandResult<Name extends CommandName> = v.InferOutput<(typeof commands)[Name]["result"]>;

export type Bmc = v.InferOutput<typeof bmc>;
export type RedfishBmc = v.InferOutput<typeof redfishBmc>;
export type IpmiBmc = v.InferOutput<typeof ipmiBmc>;
export type Image = v.InferOutput<typeof image>;
export type AgentAccess = v.InferOutput<typeof agent>;
export type BootDevice = v.InferOutput<typeof bootDevice>;
export type BootMode = v.InferOutput<typeof bootMode>;
export type Power = v.InferOutput<typeof power>;
