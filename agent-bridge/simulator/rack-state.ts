/** What a rack keeps across a restart, since real machines outlive the process that manages them. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { agentMemory } from "./agent/memory.ts";
import { certificate } from "./certificate.ts";
import { bootSettings } from "./chassis.ts";
import { loaded } from "./network-boot.ts";
import { bmcState } from "./redfish-state.ts";

/** Saved as base64. */
const bytes = v.pipe(
  v.string(),
  v.transform((base64): Buffer => Buffer.from(base64, "base64")),
);

const writtenDisk = v.object({
  state: v.literal("written"),
  /** The root device that was chosen, as in `/dev/sda`. */
  device: v.string(),
  sha256: v.string(),
  /** The config drive's file system image, unzipped. */
  configDrive: v.optional(bytes),
});

const disk = v.variant("state", [v.object({ state: v.picklist(["blank", "erased"]) }), writtenDisk]);

/** How far a machine that is on has come. */
const stage = v.variant("name", [
  v.object({ name: v.literal("firmware"), device: bootSettings.entries.device }),
  v.object({ name: v.literal("agent"), memory: agentMemory }),
  v.object({ name: v.literal("image") }),
  v.object({ name: v.literal("diskless"), loaded }),
]);

/** What the agent's steps change. */
const hardware = v.object({
  disk,
  /** How `erase_devices` last went about it. */
  erasure: v.optional(v.picklist(["secure", "overwritten"])),
  /** The level of each software RAID volume. */
  raid: v.optional(v.array(v.string())),
  /** Set it to give the ramdisk a vendor's hardware manager, whose version follows the firmware. */
  vendorVersion: v.optional(v.number()),
});

const machineState = v.object({
  ...hardware.entries,
  port: v.optional(v.number()),
  password: v.string(),
  power: v.picklist(["on", "off"]),
  boot: bootSettings,
  bmc: v.optional(bmcState, {}),
  stage: v.optional(stage),
});

const rackState = v.object({
  certificate,
  agentCertificate: v.optional(certificate),
  imagePort: v.optional(v.number()),
  machines: v.array(machineState),
});

export type WrittenDisk = v.InferOutput<typeof writtenDisk>;
export type Disk = v.InferOutput<typeof disk>;
export type Hardware = v.InferOutput<typeof hardware>;
export type Stage = v.InferOutput<typeof stage>;
export type MachineState = v.InferOutput<typeof machineState>;
export type RackState = v.InferOutput<typeof rackState>;

export function loadRackState(file: string): RackState | undefined {
  if (!existsSync(file)) return undefined;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), rackState), readFileSync(file, "utf8"));
  if (parsed.success) return parsed.output;
  throw new Error(`The simulated rack's state in ${file} is damaged. Delete the file to get a new rack.`);
}

/** Synchronous and atomic, so that a kill leaves the state of before or after a change. */
export function saveRackState(file: string, state: RackState): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, JSON.stringify(state, toBase64), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

function toBase64(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  return Buffer.isBuffer(original) ? original.toString("base64") : value;
}
