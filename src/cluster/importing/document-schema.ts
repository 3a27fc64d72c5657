/** Ganeti's objects as `rackwire import ganeti` posts them: under its query fields' names, without those that are unset. */
import * as v from "valibot";
import { lvmName } from "../../bridges/protocol/disk-parameters.ts";
import { isPlainPath } from "../../bridges/protocol/disks.ts";
import { count, hostName } from "../../bridges/protocol/guests.ts";
import { dictionary } from "../conventions/scalars.ts";
import { MAX_DISKS } from "../disks/request.ts";
import { ruleRequest } from "../filters/rule-request.ts";
import { address, subnet } from "../networks/checks.ts";
import { MOST_NICS } from "../nics/planning.ts";

const uuid = v.pipe(v.string(), v.uuid(), v.toLowerCase());
const line = v.pipe(v.string(), v.maxLength(255), v.regex(/^\P{Cc}*$/u));
const name = v.pipe(line, v.nonEmpty());
const host = v.pipe(hostName, v.excludes(".."));
const ip = v.pipe(v.string(), v.ip());
const port = v.pipe(count, v.maxValue(65535));
const seconds = v.nullish(v.pipe(v.number(), v.minValue(0), v.maxValue(2 ** 36)), 0);
const settings = v.nullish(dictionary, () => ({}));
const orNull = <Schema extends v.GenericSchema>(schema: Schema) => v.nullish(schema, null);

const record = {
  uuid,
  name,
  serial_no: v.optional(v.pipe(count, v.minValue(1)), 1),
  ctime: seconds,
  mtime: seconds,
  tags: v.optional(v.array(v.string()), () => []),
};

export type RecordDocument = v.InferOutput<v.ObjectSchema<typeof record, undefined>>;

/** `/2/info`. Its parameters are checked one by one. */
export const clusterDocument = v.looseObject({
  ...record,
  "master.uuid": uuid,
  enabled_hypervisors: v.array(line),
  enabled_disk_templates: v.array(line),
  hvparams: v.record(line, dictionary),
  os_hvp: v.record(name, v.record(line, dictionary)),
  osparams: v.record(name, dictionary),
  diskparams: v.record(line, dictionary),
  beparams: v.object({ default: dictionary }),
  nicparams: v.object({ default: dictionary }),
  ndparams: dictionary,
  ipolicy: dictionary,
});

export const networkDocument = v.object({
  ...record,
  network: subnet(4),
  gateway: orNull(address(4)),
  network6: orNull(subnet(6)),
  gateway6: orNull(address(6)),
  mac_prefix: orNull(line),
  external_reservations: v.optional(v.string(), ""),
});

export const groupDocument = v.object({
  ...record,
  alloc_policy: v.picklist(["preferred", "last_resort", "unallocable"]),
  custom_ndparams: settings,
  custom_diskparams: v.nullish(v.record(line, dictionary), () => ({})),
  custom_ipolicy: settings,
  /** From the networks' `group_list`. */
  networks: v.record(uuid, v.object({ mode: line, link: line, vlan: line })),
  /** It takes the place of the group that Rackwire was founded with. */
  is_first: v.optional(v.boolean(), false),
});

export const nodeDocument = v.object({
  ...record,
  name: host,
  pip: ip,
  sip: ip,
  "group.uuid": uuid,
  offline: v.boolean(),
  drained: v.boolean(),
  master_candidate: v.boolean(),
  master_capable: v.boolean(),
  vm_capable: v.boolean(),
  custom_ndparams: settings,
  hv_state: settings,
  disk_state: settings,
});

const volumeId = v.tuple([lvmName, lvmName]);
const child = v.object({ logical_id: volumeId });
const minor = v.pipe(count, v.maxValue(2 ** 20 - 2));

const diskEntries = {
  uuid,
  name: orNull(name),
  size: v.pipe(count, v.maxValue(2 ** 30)),
  mode: v.picklist(["rw", "ro"]),
  spindles: orNull(count),
};

/** As an instance's info has it. */
export const diskDocument = v.variant("dev_type", [
  v.object({
    ...diskEntries,
    dev_type: v.picklist(["file", "sharedfile"]),
    logical_id: v.tuple([line, v.pipe(v.string(), v.check(isPlainPath))]),
  }),
  v.object({ ...diskEntries, dev_type: v.literal("plain"), logical_id: volumeId }),
  v.object({
    ...diskEntries,
    dev_type: v.literal("drbd"),
    logical_id: v.tuple([uuid, uuid, port, minor, minor]),
    children: v.strictTuple([child, child]),
  }),
]);

const nicDocument = v.object({
  uuid,
  name: orNull(name),
  mac: v.pipe(v.string(), v.regex(/^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/i), v.toLowerCase()),
  ip: orNull(ip),
  network: orNull(uuid),
  nicparams: settings,
});

export const instanceDocument = v.object({
  ...record,
  name: host,
  os: v.optional(line, ""),
  hypervisor: line,
  disk_template: line,
  "pnode.uuid": uuid,
  admin_state: v.picklist(["up", "down", "offline"]),
  admin_state_source: v.optional(v.picklist(["admin", "user"]), "admin"),
  disks_active: v.optional(v.boolean(), false),
  network_port: orNull(port),
  forthcoming: v.optional(v.boolean(), false),
  custom_hvparams: settings,
  custom_beparams: settings,
  custom_osparams: settings,
  nics: v.pipe(v.array(nicDocument), v.maxLength(MOST_NICS)),
  /** Read only once the template is known to be one of Rackwire's. */
  disks: v.pipe(v.array(dictionary), v.maxLength(MAX_DISKS)),
});

const { reason, ...rule } = ruleRequest.entries;

export const filterDocument = v.object({ ...rule, uuid, watermark: count, reason_trail: reason });
