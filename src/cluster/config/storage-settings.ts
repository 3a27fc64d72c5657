/** Checks a change to the cluster's disk templates, and to where their disks go. */
import * as v from "valibot";
import { lvmName } from "../../bridges/protocol/disk-parameters.ts";
import { isPlainPath } from "../../bridges/protocol/disks.ts";
import { refused, wrongInput, wrongState } from "../conventions/errors.ts";
import type { Host } from "../hosts/store.ts";
import type { Instance } from "../instances/store.ts";
import type { Node } from "../nodes/store.ts";
import { diskOverrides } from "../parameters/host-parameters.ts";
import { supportedTemplate } from "../parameters/kinds.ts";
import type { ClusterParameters } from "./config-schema.ts";
import type { ClusterChanges } from "./modify-params.ts";

export interface Inventory {
  nodes: Node[];
  hosts: Host[];
  instances: Instance[];
}

const usesLvm = (templates: string[]) => templates.includes("plain") || templates.includes("drbd");

function enabledTemplates(current: ClusterParameters, given: string[], { instances }: Inventory) {
  if (given.length === 0) return current.enabled_disk_templates;
  const enabled = [...new Set(given)].map(supportedTemplate);
  for (const template of current.enabled_disk_templates.filter((each) => !enabled.includes(each))) {
    const user = instances.find((instance) => instance.disk_template === template);
    if (user)
      throw wrongState(
        `Cannot disable disk template '${template}', because there is at least one instance using it:\n * ${user.name}`,
      );
  }
  return enabled;
}

function volumeGroup(
  current: ClusterParameters,
  given: string | undefined,
  enabled: string[],
  all: Inventory,
) {
  const name = given === undefined ? current.volume_group_name : given || null;
  if (given && !v.is(lvmName, given)) throw wrongInput(`Invalid volume group name '${given}'`);
  if (!usesLvm(enabled) || (given === undefined && usesLvm(current.enabled_disk_templates))) return name;
  if (given === "")
    throw wrongInput("Cannot unset volume group if lvm-based disk templates are or get enabled.");
  if (!name) throw wrongInput("Please specify a volume group when enabling lvm-based disk-templates.");
  const hasIt = ({ facts }: Host) =>
    facts?.pools.some((pool) => pool.type === "lvm-vg" && pool.name === name);
  const lacking = all.nodes
    .filter((node) => node.vm_capable && !node.offline)
    .find((node) => !all.hosts.some((host) => host.node === node.uuid && hasIt(host)));
  if (lacking)
    throw refused("environment_error", `Error on node '${lacking.name}': volume group '${name}' missing`);
  return name;
}

/** Each host still decides which folders it allows. */
function folder(template: string, current: string, given: string | undefined, enabled: string[]): string {
  if (given === undefined) return current;
  if (given === "" && enabled.includes(template))
    throw wrongState(
      `Unsetting the '${template}' storage directory while having '${template}' storage enabled is not permitted.`,
    );
  const path = given.replace(/(?<=[^/])\/$/, "");
  if (path !== "" && !isPlainPath(path))
    throw wrongInput(`The storage directory '${given}' must be an absolute path without . or ..`);
  return path;
}

export function storageSettings(current: ClusterParameters, given: ClusterChanges, inventory: Inventory) {
  const enabled = enabledTemplates(current, given.enabled_disk_templates ?? [], inventory);
  return {
    enabled_disk_templates: enabled,
    volume_group_name: volumeGroup(current, given.vg_name, enabled, inventory),
    file_storage_dir: folder("file", current.file_storage_dir, given.file_storage_dir, enabled),
    shared_file_storage_dir: folder(
      "sharedfile",
      current.shared_file_storage_dir,
      given.shared_file_storage_dir,
      enabled,
    ),
    diskparams: diskOverrides(current.diskparams, given.diskparams),
    reserved_lvs: given.reserved_lvs ?? current.reserved_lvs,
    prealloc_wipe_disks: given.prealloc_wipe_disks ?? current.prealloc_wipe_disks,
  };
}
