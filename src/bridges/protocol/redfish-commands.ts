/**
 * The commands that only a Redfish BMC can do.
 *
 * A change to the BIOS, a volume or firmware may only be staged. Its result then asks for a restart, which is
 * the control plane's to make, since that knows what the machine should boot. An `await` command follows.
 */
import * as v from "valibot";
import { bmc, bootMode } from "./bmc.ts";
import { mapOf } from "./map-schema.ts";
import {
  biosSetting,
  biosValue,
  controller,
  firmwareComponent,
  flag,
  indicator,
  inventory,
  text,
} from "./redfish-reports.ts";

export type { Drive, ReportedBiosSetting, ReportedFirmware, StorageController } from "./redfish-reports.ts";

export const MEDIA_TYPES = ["cdrom", "disk", "floppy"] as const;
export const INDICATOR_STATES = ["blinking", "off", "on"] as const;

const nothing = v.object({});
const timeoutSeconds = v.number();
/** A restart must not cut the power. */
const keepPower = v.optional(v.boolean());
const mediaType = v.picklist(MEDIA_TYPES);
const biosAttributes = mapOf(biosValue);
/** `task` is the monitor of what the restart will finish. */
const staged = v.object({ restart: v.boolean(), task: v.optional(v.string()) });
/** False if a task went away with no outcome, as it does when the BMC restarts. */
const confirmed = v.boolean();
/** With `relay`, the BMC gets the bridge's copy of the file in place of the URL. A `file:` URL needs that. */
const source = { url: v.string(), relay: v.optional(v.boolean()) };

const query = <Result extends v.GenericSchema>(result: Result) =>
  ({ query: true, args: v.object({ bmc }), result }) as const;

export const redfishCommands = {
  /** These two restart the machine if only that makes the change take, and leave its power as it was. */
  "boot-mode.set": { args: v.object({ bmc, mode: bootMode, keepPower, timeoutSeconds }), result: nothing },
  "secure-boot.set": {
    args: v.object({ bmc, enabled: v.boolean(), keepPower, timeoutSeconds }),
    result: nothing,
  },
  "secure-boot.reset-keys": { args: v.object({ bmc, to: v.picklist(["default", "none"]) }), result: nothing },
  /** Makes the next boot come from this URL. Null forgets the URL, and leaves the boot device alone. */
  "http-boot.set": { args: v.object({ bmc, url: text }), result: nothing },

  /** `types` are Redfish's words, as in `CD`. */
  "media.get": query(
    v.object({ slots: v.array(v.object({ types: v.array(v.string()), inserted: flag, image: text })) }),
  ),
  /** Replaces any image of that type. */
  "media.insert": { args: v.object({ bmc, type: mediaType, ...source }), result: nothing },
  "media.eject": {
    args: v.object({
      bmc,
      /** All by default. */
      types: v.optional(v.array(mediaType)),
      /** Powers the machine off first if there is anything to eject, as a ramdisk may be running from it. */
      powerOff: v.optional(v.boolean()),
    }),
    result: nothing,
  },

  /** Null if the BMC has no BIOS resource. */
  "bios.get": query(v.object({ settings: v.nullable(v.array(biosSetting)) })),
  "bios.set": { args: v.object({ bmc, attributes: biosAttributes }), result: staged },
  "bios.reset": { args: v.object({ bmc }), result: staged },
  /** Returns once the firmware has started and shows these values. */
  "bios.await": { args: v.object({ bmc, attributes: biosAttributes, timeoutSeconds }), result: nothing },

  "storage.get": query(v.object({ controllers: v.array(controller) })),
  "volume.create": {
    args: v.object({
      bmc,
      controller: v.string(),
      raidType: v.string(),
      drives: v.array(v.string()),
      /** All that the drives hold by default. */
      bytes: v.optional(v.number()),
      name: v.optional(v.string()),
      timeoutSeconds,
    }),
    result: staged,
  },
  "volume.delete": {
    args: v.object({ bmc, controller: v.string(), volume: v.string(), timeoutSeconds }),
    result: staged,
  },

  "firmware.get": query(v.object({ components: v.array(firmwareComponent) })),
  /** With a `task` in its result, the update waits for a restart. */
  "firmware.update": {
    args: v.object({
      bmc,
      ...source,
      /** SHA-1, SHA-256 or SHA-512, in hex. */
      checksum: v.optional(v.string()),
      timeoutSeconds,
    }),
    result: v.object({ task: v.optional(v.string()), confirmed }),
  },
  /** Returns once the BMC answers, and a version has changed or `settleSeconds` have passed and the firmware has started. */
  "firmware.await": {
    args: v.object({
      bmc,
      component: v.optional(v.string()),
      previous: v.optional(v.string()),
      settleSeconds: v.number(),
      timeoutSeconds,
    }),
    result: v.object({ changed: v.boolean() }),
  },
  "task.await": {
    args: v.object({ bmc, task: v.string(), timeoutSeconds }),
    result: v.object({ confirmed }),
  },

  "indicators.get": query(
    v.object({
      indicators: v.array(v.object({ ...indicator, state: v.picklist([...INDICATOR_STATES, "unknown"]) })),
    }),
  ),
  "indicator.set": {
    args: v.object({ bmc, ...indicator, state: v.picklist(INDICATOR_STATES) }),
    result: nothing,
  },
  /** The bridge's own time by default. */
  "clock.set": {
    args: v.object({ bmc, time: v.optional(v.string()), offset: v.optional(v.string()) }),
    result: nothing,
  },

  /** The BMC's own document of the collection, or the standard fields of one member. */
  "subscriptions.get": {
    query: true,
    args: v.object({ bmc, id: v.optional(v.string()) }),
    result: v.object({ document: v.nullable(v.record(v.string(), v.unknown())) }),
  },
  "subscription.create": {
    args: v.object({
      bmc,
      destination: v.string(),
      protocol: v.string(),
      context: v.string(),
      eventTypes: v.optional(v.array(v.string())),
      headers: v.optional(v.array(v.record(v.string(), v.string()))),
    }),
    result: v.object({ id: v.string() }),
  },
  "subscription.delete": {
    args: v.object({ bmc, id: v.string() }),
    result: v.object({ found: v.boolean() }),
  },

  "inventory.get": query(inventory),
} as const;

export type MediaType = v.InferOutput<typeof mediaType>;
export type BiosAttributes = v.InferOutput<typeof biosAttributes>;
export type Staged = v.InferOutput<typeof staged>;
