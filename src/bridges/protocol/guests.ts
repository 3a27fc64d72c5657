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

/** Each is safe to repeat, and answers with the guest's state. */
export const guestCommands = {
  "guests.start": { args: v.object({ ...onHost, guest, paused: v.boolean() }), result: sighting },
  /** Asks the guest to power off, and ends it after the time. It answers only once the guest is gone. */
  "guests.stop": { args: v.object({ ...onHost, uuid, timeoutSeconds: count }), result: sighting },
  "guests.look": { args: v.object({ ...onHost, uuid }), result: sighting, query: true },
} as const;

export type Guest = v.InferOutput<typeof guest>;
export type GuestNic = v.InferOutput<typeof nic>;
export type GuestState = (typeof GUEST_STATES)[number];
export type Sighting = v.InferOutput<typeof sighting>;
