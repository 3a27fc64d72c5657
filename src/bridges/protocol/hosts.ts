/** What a bridge with the hypervisor role says of its host. Its first report makes the host a node. */
import * as v from "valibot";
import { DISK_TEMPLATES, diskCommands, pool } from "./disks.ts";
import { count, guestCommands, HYPERVISORS, hostName, sighting } from "./guests.ts";
import { migrationCommands } from "./migration.ts";
import { nameCommands } from "./names.ts";
import { osCommands, osDefinition } from "./os.ts";

export const HYPERVISOR_FEATURE = "hypervisor";

/** POST `hostReport`, after each welcome, at each change and each minute; `reportAnswer`. */
export const HOST_REPORT_PATH = "/rackwire/v1/uplink/hosts";

/** Each names its `host`, since one bridge can stand for several. */
export const hostCommands = {
  ...guestCommands,
  ...diskCommands,
  ...migrationCommands,
  ...nameCommands,
  ...osCommands,
} as const;

export const hostFacts = v.object({
  hypervisors: v.array(v.picklist(HYPERVISORS)),
  diskTemplates: v.array(v.picklist(DISK_TEMPLATES)),
  /** As `uname -m` gives it. */
  architecture: v.string(),
  /** In MiB. Guests may have all but what is reserved. */
  memory: v.object({ total: count, reserved: count }),
  cpus: count,
  sockets: count,
  numaNodes: count,
  /** New at each boot of the host. */
  bootId: v.optional(v.string()),
  /** Of the bridge, on the clock of its sightings. */
  startedAt: count,
  pools: v.array(pool),
  oses: v.optional(v.array(osDefinition)),
});

const address = v.pipe(v.string(), v.ip());

export const hostReport = v.object({
  host: hostName,
  /** These two count only when it joins. */
  primaryIp: address,
  secondaryIp: address,
  /** The bare metal node that it is. */
  machine: v.optional(v.pipe(v.string(), v.maxLength(255))),
  facts: hostFacts,
  /** All that are there. */
  guests: v.pipe(v.array(sighting), v.maxLength(5000)),
  /** On the clock of the sightings, from before they were made. */
  at: count,
});

export const reportAnswer = v.object({ refusal: v.optional(v.string()) });

export type HostFacts = v.InferOutput<typeof hostFacts>;
export type HostReport = v.InferOutput<typeof hostReport>;
