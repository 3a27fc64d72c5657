/** The cluster's own parameters, under upstream's names. */
import type { DiskTemplate } from "../../bridges/protocol/disks.ts";
import type { Hypervisor } from "../../bridges/protocol/guests.ts";
import {
  BACKEND_DEFAULTS,
  type DiskParameters,
  type HypervisorParameters,
  NIC_DEFAULTS,
  NODE_DEFAULTS,
  POLICY_DEFAULTS,
} from "../parameters/parameter-schema.ts";

const initially = <Value>(value: Value) => value;

export const CLUSTER_DEFAULTS = {
  /** The first is the default. The first host to join decides these two, and the volume group. */
  enabled_hypervisors: initially<Hypervisor[]>(["kvm"]),
  enabled_disk_templates: initially<DiskTemplate[]>(["diskless"]),
  volume_group_name: initially<string | null>(null),
  hvparams: initially<HypervisorParameters>({}),
  os_hvp: initially<Record<string, HypervisorParameters>>({}),
  osparams: initially<Record<string, Record<string, string>>>({}),
  diskparams: initially<DiskParameters>({}),
  beparams: BACKEND_DEFAULTS,
  nicparams: NIC_DEFAULTS,
  ndparams: NODE_DEFAULTS,
  ipolicy: POLICY_DEFAULTS,
  file_storage_dir: "/srv/ganeti/file-storage",
  shared_file_storage_dir: "/srv/ganeti/shared-file-storage",
  mac_prefix: "aa:00:00",
  default_iallocator: "hail",
  max_running_jobs: 20,
  hidden_os: initially<string[]>([]),
  blacklisted_os: initially<string[]>([]),
  prealloc_wipe_disks: false,
  enabled_user_shutdown: false,
};

export type ClusterParameters = typeof CLUSTER_DEFAULTS;
