/** The `[hypervisor]` table, which makes the bridge's host a node of the cluster. */
import { hostname } from "node:os";
import * as v from "valibot";
import { HYPERVISORS, hostName } from "../../src/bridges/protocol/guests.ts";
import { diskConfig } from "./disks/config.ts";
import { kvmConfig } from "./kvm/config.ts";
import { osConfig } from "./os/config.ts";

const address = v.pipe(v.string(), v.ip("must be an IP address of this host"));
const mebibytes = v.pipe(v.number(), v.safeInteger("must be a whole number of MiB"), v.minValue(0));

export const hostConfig = v.strictObject({
  name: v.optional(
    v.pipe(
      v.string(),
      v.toLowerCase(),
      v.check((name) => v.is(hostName, name), "must be a host name"),
    ),
    hostname,
  ),
  address,
  secondary_address: v.optional(address),
  machine: v.optional(v.string()),
  hypervisors: v.optional(v.pipe(v.array(v.picklist(HYPERVISORS)), v.nonEmpty()), ["kvm"]),
  cpus: v.optional(v.pipe(v.number(), v.safeInteger("must be a whole number"), v.minValue(1))),
  memory_mb: v.optional(mebibytes),
  reserved_memory_mb: v.optional(mebibytes, 1024),
  ...diskConfig,
  ...kvmConfig,
  ...osConfig,
});

export type HostConfig = v.InferOutput<typeof hostConfig>;
