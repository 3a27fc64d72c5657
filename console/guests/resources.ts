/**
 * What these pages read of Ganeti's resources. Each schema's keys are the fields that are asked of
 * `/2/query`. A live value is null while its host is away.
 */
import * as v from "valibot";

const live = v.nullable(v.number());
const texts = v.array(v.nullable(v.string()));

export const guestSchema = v.object({
  name: v.string(),
  uuid: v.string(),
  status: v.string(),
  admin_state: v.string(),
  oper_state: v.nullable(v.boolean()),
  os: v.string(),
  hypervisor: v.string(),
  pnode: v.string(),
  snodes: v.array(v.string()),
  "be/vcpus": v.number(),
  "be/maxmem": v.number(),
  "hv/serial_console": v.nullable(v.boolean()),
  disk_template: v.string(),
  "disk.sizes": v.array(v.number()),
  "nic.macs": v.array(v.string()),
  "nic.ips": texts,
  "nic.links": texts,
  "nic.networks.names": texts,
  tags: v.array(v.string()),
  ctime: v.number(),
});
export type Guest = v.InferOutput<typeof guestSchema>;

export const hostSchema = v.object({
  name: v.string(),
  group: v.string(),
  pip: v.string(),
  offline: v.boolean(),
  drained: v.boolean(),
  vm_capable: v.boolean(),
  pinst_cnt: v.number(),
  sinst_cnt: v.number(),
  ctotal: live,
  mtotal: live,
  mnode: live,
  mfree: live,
  dtotal: live,
  dfree: live,
});
export type Host = v.InferOutput<typeof hostSchema>;

/** Seconds and microseconds, read as milliseconds. */
const moment = v.pipe(
  v.tuple([v.number(), v.number()]),
  v.transform(([seconds, micro]) => seconds * 1000 + micro / 1000),
);

export const jobBriefSchema = v.object({
  id: v.number(),
  status: v.string(),
  summary: v.array(v.string()),
  received_ts: moment,
  start_ts: v.nullable(moment),
  end_ts: v.nullable(moment),
});
export type JobBrief = v.InferOutput<typeof jobBriefSchema>;

export const jobSchema = v.object({
  ...jobBriefSchema.entries,
  opresult: v.array(v.unknown()),
  oplog: v.array(v.array(v.tuple([v.number(), moment, v.string(), v.string()]))),
});
export type Job = v.InferOutput<typeof jobSchema>;

export interface Cluster {
  enabled_hypervisors: string[];
  enabled_disk_templates: string[];
  nicparams: { default: { link: string } };
}

/** Ganeti counts in MiB. */
export function formatSize(mebibytes: number): string {
  const step = mebibytes >= 2 ** 20 ? 2 : mebibytes >= 2 ** 10 ? 1 : 0;
  const figure = (mebibytes / 1024 ** step).toLocaleString(undefined, { maximumFractionDigits: 1 });
  return `${figure} ${["MiB", "GiB", "TiB"][step]}`;
}
