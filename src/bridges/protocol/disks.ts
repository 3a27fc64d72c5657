/** A guest's disk, and the commands that manage disks. Sizes are in MiB. */
import * as v from "valibot";
import { drbdParameters, lvmName, stripes } from "./disk-parameters.ts";

export const DISK_TEMPLATES = ["diskless", "file", "sharedfile", "plain", "drbd"] as const;
export type DiskTemplate = (typeof DISK_TEMPLATES)[number];

/** What a mirrored disk takes on each node, beside its data. */
export const DRBD_META_SIZE = 128;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const uuid = v.pipe(v.string(), v.uuid());
const address = v.pipe(v.string(), v.ip());

const logicalVolume = v.object({ vg: lvmName, name: lvmName });
const fileVolume = v.object({ type: v.picklist(["file", "sharedfile"]), path: v.string() });

/** Where a disk's data is on one host. A volume's name holds a random uuid, so it is never another's. */
export const volume = v.variant("type", [
  fileVolume,
  v.object({ type: v.literal("plain"), ...logicalVolume.entries }),
  v.object({ type: v.literal("drbd"), minor: count, data: logicalVolume, meta: logicalVolume }),
]);

export const disk = v.object({ uuid, size: count, readOnly: v.boolean(), volume });

/** How one side of a mirrored disk reaches the other. */
const link = v.object({
  local: address,
  remote: address,
  port: v.pipe(count, v.maxValue(65535)),
  secret: v.pipe(v.string(), v.regex(/^[0-9a-f]{32,63}$/)),
  parameters: drbdParameters,
  /** Only while a guest migrates. */
  twoPrimaries: v.boolean(),
});

const linkedDisk = v.object({ ...disk.entries, link: v.optional(link) });

/** A place for disks on one host: a folder or a volume group. */
export const pool = v.object({
  type: v.picklist(["file", "sharedfile", "lvm-vg"]),
  name: v.string(),
  total: v.number(),
  free: v.number(),
});

export const STORAGE_TYPES = ["file", "sharedfile", "lvm-vg", "lvm-pv"] as const;

const storageUnit = v.object({
  name: v.string(),
  size: count,
  used: count,
  free: count,
  allocatable: v.boolean(),
});

/** In the words of `/proc/drbd`. */
const mirrorState = v.object({
  connection: v.string(),
  role: v.string(),
  disk: v.string(),
  peerDisk: v.string(),
  /** While it synchronises. */
  percent: v.nullable(v.number()),
  secondsLeft: v.nullable(count),
});

const device = v.object({
  path: v.string(),
  major: v.nullable(count),
  minor: v.nullable(count),
  size: count,
  /** LVM has lost a part of it. */
  faulty: v.boolean(),
});

/** Each part is null if it is not there. */
const diskState = v.object({
  /** The file or logical volume that holds the data. */
  data: v.nullable(device),
  meta: v.nullable(device),
  mirror: v.nullable(mirrorState),
});

const onHost = { host: v.string() };
const ofDisks = { ...onHost, disks: v.array(disk) };
const nothing = v.object({});

/** Each is safe to repeat. */
export const diskCommands = {
  /** Makes the volumes that are missing. A mirror starts with no valid data. */
  "disks.create": {
    args: v.object({ ...ofDisks, wipe: v.boolean(), stripes: v.object({ data: stripes, meta: stripes }) }),
    result: nothing,
  },
  /** Brings the disks to this role and link, from whatever state they are in. */
  "disks.activate": {
    args: v.object({
      ...onHost,
      disks: v.array(linkedDisk),
      role: v.picklist(["primary", "secondary"]),
      /** The other side is up, so a mirror hears from it before it becomes primary. */
      awaitPeer: v.boolean(),
      /** `first`: this side's data is the new mirror's. `swap`: the mirror leaves other volumes for these. */
      occasion: v.optional(v.picklist(["first", "swap"])),
      ignoreSize: v.boolean(),
    }),
    result: v.object({ paths: v.array(v.string()), warnings: v.array(v.string()) }),
  },
  "disks.deactivate": { args: v.object(ofDisks), result: nothing },
  "disks.remove": { args: v.object(ofDisks), result: nothing },
  /** To the disk's size. `guest` is given on the primary, which comes last and tells the guest if it runs. */
  "disks.grow": {
    args: v.object({ ...onHost, disk, wipe: v.boolean(), guest: v.optional(uuid) }),
    result: v.object({ warning: v.optional(v.string()) }),
  },
  /** Both are active, and the second is at least as large. */
  "disks.copy": { args: v.object({ ...onHost, from: disk, to: disk }), result: nothing },
  "disks.rename": {
    args: v.object({ ...onHost, files: v.array(v.object({ from: fileVolume, to: fileVolume })) }),
    result: nothing,
  },
  /** Answers once the mirrors are in sync or have stopped trying, or else after the time. */
  "disks.settle": {
    args: v.object({ ...onHost, minors: v.array(count), withinSeconds: count }),
    result: v.object({ mirrors: v.array(v.nullable(mirrorState)) }),
  },
  "disks.look": { args: v.object(ofDisks), result: v.object({ disks: v.array(diskState) }), query: true },
  /** `name` picks one unit. Folders are only listed by name. */
  "storage.list": {
    args: v.object({ ...onHost, type: v.picklist(STORAGE_TYPES), name: v.optional(v.string()) }),
    result: v.object({ units: v.array(storageUnit) }),
    query: true,
  },
  "storage.allow": {
    args: v.object({ ...onHost, physicalVolume: v.string(), allocatable: v.boolean() }),
    result: nothing,
  },
  /** Drops lost physical volumes from the group, with the logical volumes that were on them. */
  "storage.repair": { args: v.object({ ...onHost, vg: lvmName }), result: nothing },
} as const;

export type Volume = v.InferOutput<typeof volume>;
export type FileVolume = v.InferOutput<typeof fileVolume>;
export type LogicalVolume = v.InferOutput<typeof logicalVolume>;
export type GuestDisk = v.InferOutput<typeof disk>;
export type Link = v.InferOutput<typeof link>;
export type Pool = v.InferOutput<typeof pool>;
export type StorageType = (typeof STORAGE_TYPES)[number];
export type StorageUnit = v.InferOutput<typeof storageUnit>;
export type MirrorState = v.InferOutput<typeof mirrorState>;
export type Device = v.InferOutput<typeof device>;
export type DiskState = v.InferOutput<typeof diskState>;

export const inSync = (mirror: MirrorState | null): boolean =>
  mirror?.connection === "Connected" && mirror.disk === "UpToDate" && mirror.peerDisk === "UpToDate";

export const isSyncing = (mirror: MirrorState | null): boolean =>
  /Sync|WFBitMap|Ahead|Behind/.test(mirror?.connection ?? "");

/** Absolute, with no empty, `.` or `..` part and no control character. */
export const isPlainPath = (path: string): boolean =>
  path.length <= 1024 && /^(\/[^/\p{Cc}]+)+$/u.test(path) && !/\/\.\.?(\/|$)/.test(path);

export const isWithin = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder}/`);
