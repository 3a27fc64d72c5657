import type { Pool } from "../../bridges/protocol/disks.ts";
import type { HostFacts } from "../../bridges/protocol/hosts.ts";
import type { ClusterParameters } from "../config/config-schema.ts";

/** What the first host's storage decides. One host cannot tell that a folder is shared, so the operator enables that. */
export function storageParameters(params: ClusterParameters, { diskTemplates, pools }: HostFacts) {
  const first = (type: Pool["type"]) => pools.find((pool) => pool.type === type)?.name;
  const enabled = diskTemplates.filter((template) => template !== "sharedfile");
  return {
    enabled_disk_templates: enabled,
    ipolicy: { ...params.ipolicy, "disk-templates": enabled },
    volume_group_name: first("lvm-vg") ?? null,
    file_storage_dir: first("file") ?? params.file_storage_dir,
    shared_file_storage_dir: first("sharedfile") ?? params.shared_file_storage_dir,
  };
}
