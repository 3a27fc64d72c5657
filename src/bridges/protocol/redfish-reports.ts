/** What a Redfish BMC reports of a machine. Null is what it does not tell. */
import * as v from "valibot";
import { bootMode } from "./bmc.ts";

export const text = v.nullable(v.string());
const number = v.nullable(v.number());
export const flag = v.nullable(v.boolean());
export const biosValue = v.union([v.string(), v.number(), v.boolean()]);

export const biosSetting = v.object({
  name: v.string(),
  value: v.nullable(biosValue),
  // From the attribute registry, if the BMC has one.
  type: v.optional(v.string()),
  allowed: v.optional(v.array(v.string())),
  lowerBound: v.optional(v.number()),
  upperBound: v.optional(v.number()),
  minLength: v.optional(v.number()),
  maxLength: v.optional(v.number()),
  readOnly: v.optional(v.boolean()),
  resetRequired: v.optional(v.boolean()),
  unique: v.optional(v.boolean()),
});

const drive = v.object({
  id: v.string(),
  name: text,
  bytes: number,
  /** Redfish's words, as in `HDD` and `SAS`. */
  mediaType: text,
  protocol: text,
  vendor: text,
  model: text,
  serial: text,
});

export const controller = v.object({
  id: v.string(),
  name: text,
  /** As in `RAID1`. Null if the controller does not say, and empty if it can make no volumes. */
  raidTypes: v.nullable(v.array(v.string())),
  drives: v.array(drive),
  volumes: v.array(
    v.object({ id: v.string(), name: text, raidType: text, bytes: number, drives: v.array(v.string()) }),
  ),
});

export const firmwareComponent = v.object({
  /** `bios`, `bmc`, or `nic:` and a card's serial number or id. */
  component: v.string(),
  version: v.string(),
  vendor: text,
  model: text,
  serial: text,
});

export const indicator = { component: v.picklist(["system", "chassis", "disk"]), name: v.string() };

export const inventory = v.object({
  vendor: v.object({ manufacturer: text, model: text, serial: text, uuid: text }),
  bootMode: v.nullable(bootMode),
  /** `count` is of threads, and `architecture` is as `uname -m` has it. */
  cpu: v.object({ count: number, architecture: text, model: text, mhz: number }),
  memoryMib: number,
  controllers: v.array(controller),
  /** Only those with a MAC address, which is in lower case with colons. */
  nics: v.array(
    v.object({ id: v.string(), mac: v.string(), mbps: number, enabled: v.boolean(), linkUp: flag }),
  ),
});

export type ReportedBiosSetting = v.InferOutput<typeof biosSetting>;
export type Drive = v.InferOutput<typeof drive>;
export type StorageController = v.InferOutput<typeof controller>;
export type ReportedFirmware = v.InferOutput<typeof firmwareComponent>;
