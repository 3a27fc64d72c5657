/** The parameters of OP_CLUSTER_SET_PARAMS. */

import * as v from "valibot";
import { parsedBy } from "../../openapi/parsed-by.ts";
import { dictionary, flag, maybe, nonEmpty, nonNegative, positive, whole } from "../conventions/scalars.ts";
import { diskParams, hostParams } from "../parameters/host-parameters.ts";
import { anyDiskTemplate, anyHypervisor } from "../parameters/kinds.ts";

/** Unlike `v.record`, it keeps every key, such as "constructor". */
const dictionaryOf = <Value>(schema: v.GenericSchema<unknown, Value>) =>
  maybe(
    v.pipe(
      v.custom<Record<string, Value>>(
        (given) => v.is(dictionary, given) && Object.values(given).every((value) => v.is(schema, value)),
      ),
      parsedBy(v.record(v.string(), schema)),
    ),
  );

const text = maybe(v.string());
const toggle = maybe(v.boolean());
const uids = maybe(v.array(v.strictTuple([whole, whole])));
const listChanges = maybe(v.array(v.strictTuple([v.picklist(["add", "remove"]), nonEmpty])));

export const clusterParams = {
  force: flag(false),
  ...hostParams,
  enabled_hypervisors: maybe(v.array(anyHypervisor)),
  hvparams: dictionaryOf(dictionary),
  os_hvp: dictionaryOf(dictionary),
  beparams: maybe(dictionary),
  nicparams: dictionaryOf(v.nullable(v.string())),
  ipolicy: maybe(dictionary),
  osparams: dictionaryOf(dictionary),
  osparams_private_cluster: dictionaryOf(dictionary),
  hidden_os: listChanges,
  blacklisted_os: listChanges,
  enabled_disk_templates: maybe(v.array(anyDiskTemplate)),
  diskparams: diskParams,
  vg_name: text,
  reserved_lvs: maybe(v.array(nonEmpty)),
  file_storage_dir: text,
  shared_file_storage_dir: text,
  prealloc_wipe_disks: toggle,
  candidate_pool_size: maybe(positive),
  max_running_jobs: maybe(positive),
  max_tracked_jobs: maybe(positive),
  default_iallocator: text,
  mac_prefix: maybe(nonEmpty),
  enabled_user_shutdown: toggle,

  // The rest can only stay as they are.
  default_iallocator_params: maybe(dictionary),
  uid_pool: uids,
  add_uids: uids,
  remove_uids: uids,
  maintain_node_health: toggle,
  drbd_helper: text,
  master_netdev: text,
  master_netmask: maybe(nonNegative),
  use_external_mip_script: toggle,
  modify_etc_hosts: toggle,
  gluster_storage_dir: text,
  install_image: text,
  instance_communication_network: text,
  zeroing_image: text,
  enabled_data_collectors: dictionaryOf(v.boolean()),
  data_collector_interval: dictionaryOf(whole),
};

export type ClusterChanges = v.InferOutput<v.ObjectSchema<typeof clusterParams, undefined>>;
