import { sameJson } from "../../json.ts";
import { notSupported, wrongInput } from "../conventions/errors.ts";
import { together } from "../conventions/record.ts";
import { groups } from "../groups/store.ts";
import { hosts } from "../hosts/store.ts";
import { instances } from "../instances/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { macPrefix } from "../networks/checks.ts";
import { fillCandidatePool } from "../nodes/roles.ts";
import { nodes } from "../nodes/store.ts";
import { nodeOverrides, statesAfter } from "../parameters/host-parameters.ts";
import { clusterPolicy, requireTemplatesEnabled, warnOfViolations } from "../parameters/policy-changes.ts";
import { refuseOvercommit } from "../placement/room.ts";
import { FIXED_SETTINGS } from "./config-schema.ts";
import { guestSettings, osParametersAfter } from "./guest-settings.ts";
import { type ClusterChanges, clusterParams } from "./modify-params.ts";
import { clusterPrivateParameters, sealPrivateParameters } from "./private-parameters.ts";
import { saveCluster } from "./saving.ts";
import { storageSettings } from "./storage-settings.ts";

const HARMLESS = {
  ...FIXED_SETTINGS,
  add_uids: [],
  remove_uids: [],
  drbd_helper: "",
  modify_etc_hosts: false,
};

function refuseUnsupported(given: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(HARMLESS))
    if (given[name] !== undefined && !sameJson(given[name], value))
      throw notSupported(`the cluster parameter '${name}'`);
}

function osListAfter(
  context: PlanContext,
  kind: "hidden" | "blacklisted",
  changes: ClusterChanges["hidden_os"] = [],
) {
  const list = new Set(context.cluster.params[`${kind}_os`]);
  for (const [action, os] of changes) {
    if (action === "add" && list.has(os)) context.log(`OS ${os} already in ${kind} OS list, ignoring`);
    else if (action === "add") list.add(os);
    else if (!list.delete(os)) context.log(`OS ${os} not found in ${kind} OS list, ignoring`);
  }
  return [...list];
}

async function sealedAfter(context: PlanContext, given: ClusterChanges["osparams_private_cluster"]) {
  const { cluster } = context;
  if (!given) return cluster.sealed;
  const values = osParametersAfter(await clusterPrivateParameters(context, cluster), given);
  return sealPrivateParameters(context, cluster, values);
}

export const modifyCluster = defineOpcode({
  id: "OP_CLUSTER_SET_PARAMS",
  params: clusterParams,
  async plan(context, given) {
    const { cluster } = context;
    const current = cluster.params;
    refuseUnsupported(given);
    if (given.default_iallocator && given.default_iallocator !== "hail")
      throw wrongInput(`Invalid default iallocator script '${given.default_iallocator}' specified`);
    const [allNodes, allHosts, allGroups, all] = await context.db.read(
      nodes.all(),
      hosts.all(),
      groups.all(),
      instances.all(),
    );
    const inventory = { nodes: allNodes, hosts: allHosts, instances: all };
    const params = {
      ...current,
      ...storageSettings(current, given, inventory),
      ...guestSettings(cluster, given, all),
      ...statesAfter(current, given),
      ndparams: { ...current.ndparams, ...nodeOverrides({}, given.ndparams) },
      ipolicy: clusterPolicy(cluster, given.ipolicy ?? {}),
      hidden_os: osListAfter(context, "hidden", given.hidden_os),
      blacklisted_os: osListAfter(context, "blacklisted", given.blacklisted_os),
      mac_prefix: macPrefix(given.mac_prefix ?? current.mac_prefix),
      default_iallocator: given.default_iallocator ?? current.default_iallocator,
      candidate_pool_size: given.candidate_pool_size ?? current.candidate_pool_size,
      max_running_jobs: given.max_running_jobs ?? current.max_running_jobs,
      max_tracked_jobs: given.max_tracked_jobs ?? current.max_tracked_jobs,
    };
    const changed = {
      ...cluster,
      params,
      sealed: await sealedAfter(context, given.osparams_private_cluster),
    };
    requireTemplatesEnabled(changed, {});
    await refuseOvercommit(context, changed);
    if (given.ipolicy)
      await warnOfViolations(
        context,
        changed,
        allGroups.map((group) => [group, group]),
      );
    const promoted = given.candidate_pool_size
      ? fillCandidatePool(allNodes, params.candidate_pool_size, context.log)
      : {};
    return {
      ...together(saveCluster(cluster, changed), promoted),
      wakesJobs: given.max_running_jobs !== undefined,
    };
  },
});

/** Hosts hold no copy of the configuration: each command brings what it needs. As upstream, the serial number rises. */
export const redistributeConfig = defineOpcode({
  id: "OP_CLUSTER_REDIST_CONF",
  params: {},
  plan: async ({ cluster }) => saveCluster(cluster, {}),
});
