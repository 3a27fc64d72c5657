/** The answer of `/2/info`. */

import { eq } from "drizzle-orm";
import { DISK_DEFAULTS } from "../../bridges/protocol/disk-parameters.ts";
import { DISK_TEMPLATES } from "../../bridges/protocol/disks.ts";
import { HYPERVISORS } from "../../bridges/protocol/guests.ts";
import { HYPERVISOR_DEFAULTS } from "../../bridges/protocol/hypervisor-parameters.ts";
import type { Context } from "../../context.ts";
import { hosts } from "../hosts/store.ts";
import { nodeByUuid } from "../nodes/store.ts";
import type { Parameters } from "../parameters/parameter-schema.ts";
import { FIXED_SETTINGS } from "./config-schema.ts";
import { readCluster } from "./founding.ts";

/** Those of the release whose API this is, since clients choose their requests by them. */
export const VERSIONS = {
  software_version: "3.1.0",
  vcs_version: "(rackwire) version 3.1.0",
  protocol_version: 3010000,
  config_version: 3010000,
  os_api_version: 20,
  export_version: 0,
};

const filled = <Kind extends string>(
  kinds: readonly Kind[],
  defaults: Record<Kind, Parameters>,
  overrides: Partial<Record<Kind, Parameters>>,
) => Object.fromEntries(kinds.map((kind) => [kind, { ...defaults[kind], ...overrides[kind] }]));

export async function clusterInfo(context: Context) {
  const cluster = await readCluster(context);
  const uuid = cluster.master ?? "";
  const [master, host] = await context.db.read(nodeByUuid(uuid), hosts.one(eq(hosts.table.node, uuid)));
  const { hv_state, disk_state, ...params } = cluster.params;
  return {
    ...VERSIONS,
    ...FIXED_SETTINGS,
    ...params,
    uuid: cluster.uuid,
    name: cluster.name,
    tags: cluster.tags,
    ctime: Number(cluster.created_at) / 1000,
    mtime: Number(cluster.updated_at ?? cluster.created_at) / 1000,
    master: master?.name ?? null,
    architecture: ["64bits", host?.facts?.architecture ?? ""],
    primary_ip_version: master?.primary_ip.includes(":") ? 6 : 4,
    default_hypervisor: params.enabled_hypervisors[0],
    hvparams: filled(HYPERVISORS, HYPERVISOR_DEFAULTS, params.hvparams),
    diskparams: filled(DISK_TEMPLATES, DISK_DEFAULTS, params.diskparams),
    beparams: { default: params.beparams },
    nicparams: { default: params.nicparams },
    vg_name: params.volume_group_name,
    drbd_usermode_helper: null,
    drbd_helper: null,
    compression_tools: ["gzip", "gzip-fast", "gzip-slow"],
    modify_ssh_setup: false,
    ssh_key_type: "rsa",
    ssh_key_bits: 2048,
  };
}
