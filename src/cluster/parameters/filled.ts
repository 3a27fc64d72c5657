/** Parameters as they are in force: the defaults, under each level's overrides. */
import { DISK_DEFAULTS } from "../../bridges/protocol/disk-parameters.ts";
import type { DiskTemplate } from "../../bridges/protocol/disks.ts";
import { HYPERVISOR_DEFAULTS } from "../../bridges/protocol/hypervisor-parameters.ts";
import { ownValue } from "../../json.ts";
import type { Cluster } from "../config/store.ts";
import type { Group } from "../groups/store.ts";
import type { Instance, Nic } from "../instances/store.ts";
import type { Node } from "../nodes/store.ts";
import type { Parameters } from "./parameter-schema.ts";

export const backendParameters = ({ params }: Cluster, instance: Pick<Instance, "beparams">) => ({
  ...params.beparams,
  ...instance.beparams,
});

export const nicParameters = ({ params }: Cluster, nic: Pick<Nic, "nicparams">) => ({
  ...params.nicparams,
  ...nic.nicparams,
});

export function hypervisorParameters(
  { params }: Cluster,
  { hypervisor, os, hvparams }: Pick<Instance, "hypervisor" | "os" | "hvparams">,
): Parameters {
  return {
    ...HYPERVISOR_DEFAULTS[hypervisor],
    ...params.hvparams[hypervisor],
    ...ownValue(params.os_hvp, os)?.[hypervisor],
    ...hvparams,
  };
}

/** The public ones. `debian+trixie` gets those of `debian` too. */
export const osParameters = ({ params }: Cluster, { os, osparams }: Pick<Instance, "os" | "osparams">) => ({
  ...ownValue(params.osparams, os.replace(/\+.*/s, "")),
  ...ownValue(params.osparams, os),
  ...osparams,
});

export const nodeParameters = ({ params }: Cluster, group: Group, node?: Node) => ({
  ...params.ndparams,
  ...group.ndparams,
  ...node?.ndparams,
});

export const diskParameters = ({ params }: Cluster, group: Group, template: DiskTemplate): Parameters => ({
  ...DISK_DEFAULTS[template],
  ...params.diskparams[template],
  ...group.diskparams[template],
});

export const instancePolicy = ({ params }: Cluster, group: Group) => ({
  ...params.ipolicy,
  ...group.ipolicy,
});
