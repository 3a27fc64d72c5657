/** What a simulated BMC keeps beyond its chassis's power and boot settings. */
import * as v from "valibot";
import { bootSettings } from "./chassis.ts";

const attributes = v.record(v.string(), v.union([v.string(), v.number(), v.boolean()]));

const volume = v.object({
  name: v.string(),
  raidType: v.string(),
  bytes: v.number(),
  drives: v.array(v.string()),
});

export const firmwareImage = v.object({ component: v.picklist(["bios", "bmc", "nic"]), version: v.string() });

const task = v.object({
  target: v.string(),
  /** A `Pending` task waits for the machine's next start. */
  state: v.picklist(["Pending", "Running", "Completed", "Exception"]),
  message: v.string(),
  looks: v.number(),
  effect: v.optional(
    v.union([
      v.object({ create: volume }),
      v.object({ delete: v.string() }),
      v.object({ flash: firmwareImage }),
    ]),
  ),
});

export const bmcState = v.object({
  /** The last id that was given to a volume, a task or a subscription. */
  lastId: v.optional(v.number(), 0),
  health: v.optional(v.picklist(["OK", "Warning", "Critical"]), "OK"),
  nmis: v.optional(v.number(), 0),
  /** Those that differ from the defaults. */
  bios: v.optional(attributes, () => ({})),
  pendingBios: v.optional(attributes, () => ({})),
  biosResetPending: v.optional(v.boolean(), false),
  pendingBoot: v.optional(v.partial(bootSettings), () => ({})),
  secureBootKeys: v.optional(v.boolean(), true),
  usbImage: v.optional(v.string()),
  /** By the path of the resource. */
  lights: v.optional(v.record(v.string(), v.string()), () => ({})),
  clockAheadMs: v.optional(v.number(), 0),
  firmware: v.optional(v.record(v.string(), v.string()), () => ({
    bios: "1.0.0",
    bmc: "1.0.0",
    nic: "1.0.0",
  })),
  volumes: v.optional(v.record(v.string(), volume), () => ({})),
  tasks: v.optional(v.record(v.string(), task), () => ({})),
  subscriptions: v.optional(v.record(v.string(), v.record(v.string(), v.unknown())), () => ({})),
});

export type BmcState = v.InferOutput<typeof bmcState>;
export type Task = v.InferOutput<typeof task>;

export const newBmcState = (): BmcState => v.parse(bmcState, {});
