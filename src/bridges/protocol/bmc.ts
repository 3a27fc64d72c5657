/** How to reach a BMC, and the words that its commands share. */
import * as v from "valibot";

export const BOOT_DEVICES = ["pxe", "disk", "cdrom", "bios", "safe", "uefihttp"] as const;
export const BOOT_MODES = ["bios", "uefi"] as const;

export const bootDevice = v.picklist(BOOT_DEVICES);
export const bootMode = v.picklist(BOOT_MODES);
export const power = v.picklist(["on", "off"]);

const account = {
  username: v.optional(v.string()),
  password: v.optional(v.string()),
  /** The name of a credential that the bridge holds, in place of the two above. */
  credential: v.optional(v.string()),
};

const redfishBmc = v.object({
  protocol: v.literal("redfish"),
  /** Scheme, host and port, as in `https://192.0.2.7:8443`. */
  address: v.string(),
  /** The system's path. Without it, the BMC must have exactly one system. */
  systemId: v.optional(v.string()),
  ...account,
  /** `auto` tries a session, then HTTP Basic. */
  authType: v.picklist(["auto", "session", "basic"]),
  /** The system's trust store, no verification, a CA in PEM form, or a CA file on the bridge. */
  verify: v.union([v.boolean(), v.object({ ca: v.string() }), v.object({ caFile: v.string() })]),
});

const ipmiBmc = v.object({
  protocol: v.literal("ipmi"),
  address: v.string(),
  port: v.number(),
  ...account,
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

export const bmc = v.variant("protocol", [redfishBmc, ipmiBmc]);

export type Bmc = v.InferOutput<typeof bmc>;
export type RedfishBmc = v.InferOutput<typeof redfishBmc>;
export type IpmiBmc = v.InferOutput<typeof ipmiBmc>;
export type BootDevice = v.InferOutput<typeof bootDevice>;
export type BootMode = v.InferOutput<typeof bootMode>;
export type Power = v.InferOutput<typeof power>;
