/**
 * Moves a running guest between two hosts. The target stays paused until it is told to resume, and the source stays
 * paused once it has sent everything, so neither host ever decides alone which copy runs.
 */
import * as v from "valibot";
import { count, guest, hostName, runtime, sighting, uuid } from "./guests.ts";

export const MIGRATION_CAPABILITIES = ["auto-converge", "xbzrle"] as const;

/** Where the target listens, and the key with which both ends prove themselves and encrypt. */
const channel = v.object({
  address: v.pipe(v.string(), v.ip()),
  port: v.pipe(count, v.minValue(1), v.maxValue(65535)),
  key: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)),
});

const tuning = v.object({
  /** Otherwise the guest is paused first. */
  live: v.boolean(),
  /** In MiB/s. */
  bandwidth: count,
  /** The longest pause, in milliseconds. */
  downtime: count,
  capabilities: v.array(v.picklist(MIGRATION_CAPABILITIES)),
});

const ofGuest = { host: hostName, uuid };
/** False for a guest that was paused before it moved. */
const runs = v.boolean();

/** Each is safe to repeat. */
export const migrationCommands = {
  "migration.receive": {
    args: v.object({ host: hostName, runtime, guest, channel, runs }),
    result: sighting,
  },
  /** Answers once the target has everything. */
  "migration.send": { args: v.object({ ...ofGuest, channel, tuning }), result: v.object({}) },
  /** On the target. Null only if the guest has certainly never run there. */
  "migration.finish": {
    args: v.object({ ...ofGuest, runs }),
    result: v.object({ seen: v.nullable(sighting) }),
  },
  /** After a failure, on the host whose copy is to go on. It ends any transfer, and resumes the guest. */
  "migration.keep": { args: v.object({ ...ofGuest, runs }), result: sighting },
} as const;

export type Channel = v.InferOutput<typeof channel>;
export type Tuning = v.InferOutput<typeof tuning>;
