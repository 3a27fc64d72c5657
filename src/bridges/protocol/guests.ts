/** A virtual machine, as its host needs to know it. The host keeps no record of its own. */
import * as v from "valibot";
import { disk } from "./disks.ts";

export const HYPERVISORS = ["kvm", "fake"] as const;
export type Hypervisor = (typeof HYPERVISORS)[number];

export const uuid = v.pipe(v.string(), v.uuid());
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const hostName = v.pipe(v.string(), v.regex(/^[a-z0-9_][a-z0-9._-]{0,254}$/));

export const nic = v.object({
  uuid,
  mac: v.pipe(v.string(), v.mac48()),
  ip: v.nullable(v.pipe(v.string(), v.ip())),
  mode: v.picklist(["bridged", "routed", "openvswitch"]),
  link: v.string(),
  vlan: v.string(),
  /** Its Neutron port. It is then plugged into OVN's integration bridge, whatever its mode and link. */
  port: v.optional(uuid),
});

export const guest = v.object({
  uuid,
  name: hostName,
  hypervisor: v.picklist(HYPERVISORS),
  /** In MiB. */
  memory: count,
  vcpus: count,
  /** Filled with their defaults. */
  hvparams: v.record(v.string(), v.union([v.string(), v.number(), v.boolean()])),
  disks: v.array(disk),
  nics: v.array(nic),
  /** The files of cloud-init's NoCloud source. They may hold secrets. */
  seed: v.optional(
    v.record(v.picklist(["meta-data", "user-data", "network-config", "vendor-data"]), v.string()),
  ),
});

/** A guest as it runs, which the record may no longer match. A migration's target must be built just so. */
export const runtime = v.object({
  guest: v.omit(guest, ["seed"]),
  /** With its version, as in `pc-i440fx-7.2`. */
  machine: v.pipe(v.string(), v.regex(/^\w[\w.-]*$/)),
  accelerator: v.picklist(["kvm", "tcg"]),
  /** Each device's slot or unit on its bus: by uuid, or as `cdrom`, `cdrom2` and `seed`. */
  places: v.record(v.string(), count),
  /** In MiB: what the balloon leaves of its memory. */
  balloon: v.optional(count),
});

/** `userdown`: it powered itself off. `stopped`: there is no such guest. */
export const GUEST_STATES = ["running", "paused", "userdown", "stopped"] as const;

export const sighting = v.object({
  uuid,
  state: v.picklist(GUEST_STATES),
  memory: count,
  vcpus: count,
  at: count,
});

const onHost = { host: hostName };
const ofGuest = { ...onHost, uuid };

export const guestDevice = v.union([v.object({ disk }), v.object({ nic })]);

export const CONSOLES = ["serial", "vnc"] as const;
export const guestConsole = v.object({ ...ofGuest, console: v.picklist(CONSOLES) });

/** Each is safe to repeat. */
export const guestCommands = {
  "guests.start": { args: v.object({ ...onHost, guest, paused: v.boolean() }), result: sighting },
  /** Asks the guest to power off, and ends it after the time. It answers only once the guest is gone. */
  "guests.stop": { args: v.object({ ...ofGuest, timeoutSeconds: count }), result: sighting },
  /** Stops it, and starts it again as it ran. */
  "guests.restart": { args: v.object({ ...ofGuest, timeoutSeconds: count }), result: sighting },
  /** Ends it at once, unless it began after this time on the clock of the sightings. */
  "guests.evict": { args: v.object({ ...ofGuest, seenAt: count }), result: sighting },
  /** These three leave alone a guest that is not there. */
  "guests.plug": { args: v.object({ ...ofGuest, device: guestDevice }), result: sighting },
  "guests.unplug": { args: v.object({ ...ofGuest, device: uuid }), result: sighting },
  "guests.balloon": { args: v.object({ ...ofGuest, memory: count }), result: sighting },
  /** Fails if the host lacks a link or a file to boot from that the guest needs. */
  "guests.check": { args: v.object({ ...onHost, guest }), result: v.object({}), query: true },
  "guests.look": { args: v.object(ofGuest), result: sighting, query: true },
  "guests.runtime": {
    args: v.object(ofGuest),
    result: v.object({ runtime: v.nullable(runtime) }),
    query: true,
  },
} as const;

export type Guest = v.InferOutput<typeof guest>;
export type GuestNic = v.InferOutput<typeof nic>;
export type GuestState = (typeof GUEST_STATES)[number];
export type Sighting = v.InferOutput<typeof sighting>;
export type Runtime = v.InferOutput<typeof runtime>;
export type GuestDevice = v.InferOutput<typeof guestDevice>;
export type ConsoleKind = (typeof CONSOLES)[number];
