/** The commands that go to a machine's BMC. */
import * as v from "valibot";
import { bmc, bootDevice, bootMode, power } from "./bmc.ts";
import { redfishCommands } from "./redfish-commands.ts";

export * from "./bmc.ts";
export * from "./redfish-commands.ts";

export const HEALTH_STATES = ["OK", "Warning", "Critical"] as const;

const nothing = v.object({});
const byte = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(255));

export const bmcCommands = {
  "system.get": {
    query: true,
    args: v.object({ bmc }),
    /** The first release told neither the health nor secure boot. */
    result: v.object({
      power,
      bootMode: v.nullable(bootMode),
      vendor: v.nullable(v.string()),
      health: v.nullish(v.picklist(HEALTH_STATES)),
      secureBoot: v.nullish(v.boolean()),
    }),
  },
  /** Returns once the BMC reports the wanted state. */
  "power.set": {
    args: v.object({
      bmc,
      /** `reset` restarts a machine without ever cutting its power. */
      target: v.picklist(["on", "off", "reboot", "soft-off", "soft-reboot", "reset"]),
      timeoutSeconds: v.number(),
    }),
    result: v.object({ power }),
  },
  "boot-device.get": {
    query: true,
    args: v.object({ bmc }),
    result: v.object({ device: v.nullable(bootDevice), persistent: v.nullable(v.boolean()) }),
  },
  "boot-device.supported": {
    query: true,
    args: v.object({ bmc }),
    result: v.object({ devices: v.array(bootDevice) }),
  },
  "boot-device.set": {
    args: v.object({
      bmc,
      device: bootDevice,
      persistent: v.boolean(),
      bootMode: v.optional(bootMode),
      /** An image has just been installed, with its own UEFI boot entry. Some firmware must then be left alone. */
      installed: v.optional(v.boolean()),
    }),
    result: nothing,
  },
  "nmi.inject": { args: v.object({ bmc }), result: nothing },
  /** The network function, the command, and its data. */
  "ipmi.raw": { args: v.object({ bmc, bytes: v.pipe(v.array(byte), v.minLength(2)) }), result: nothing },
  "ipmi.reset": { args: v.object({ bmc, warm: v.boolean() }), result: nothing },
  ...redfishCommands,
} as const;
