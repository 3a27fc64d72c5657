/** The cluster's own parameters, under upstream's names. */
import type { DiskTemplate } from "../../bridges/protocol/disks.ts";
import type { Hypervisor } from "../../bridges/protocol/guests.ts";
import type { JsonObject } from "../../json.ts";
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
  /** Every job is tracked, which meets any figure. */
  max_tracked_jobs: 25,
  candidate_pool_size: 10,
  /** Rackwire leaves alone every volume that it did not make, these among them. */
  reserved_lvs: initially<string[]>([]),
  hv_state: initially<JsonObject>({}),
  disk_state: initially<JsonObject>({}),
  hidden_os: initially<string[]>([]),
  blacklisted_os: initially<string[]>([]),
  prealloc_wipe_disks: false,
  enabled_user_shutdown: false,
};

export type ClusterParameters = typeof CLUSTER_DEFAULTS;

/** Upstream's settings for what Rackwire does not have. They are shown, and may be set, only with these values. */
export const FIXED_SETTINGS = {
  master_netdev: "lo",
  master_netmask: 32,
  use_external_mip_script: false,
  maintain_node_health: false,
  uid_pool: [],
  default_iallocator_params: {},
  gluster_storage_dir: "",
  install_image: "",
  zeroing_image: "",
  instance_communication_network: "",
  enabled_data_collectors: {},
  data_collector_interval: {},
};
