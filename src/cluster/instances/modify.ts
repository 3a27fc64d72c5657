import { notSupported, wrongInput } from "../conventions/errors.ts";
import { together } from "../conventions/record.ts";
import { withRunningGuest } from "../guests/hotplug.ts";
import { requireReachable } from "../hosts/calling.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { nicEditor } from "../nics/editing.ts";
import { plugNics, saveWithPorts } from "../nics/ports.ts";
import { withOsChanges } from "../os/installing.ts";
import { backendOverrides, hypervisorOverrides } from "../parameters/checking.ts";
import { requireRoom } from "../placement/placing.ts";
import { groupOf, requirePolicy } from "./drafting.ts";
import { applyEdits, type Report } from "./edits.ts";
import { lockInstance } from "./finding.ts";
import { planDiskWork } from "./modify-disks.ts";
import { type ModifyParams, modifyParams } from "./modify-params.ts";
import { planPrimary } from "./modify-primary.ts";
import { restoring } from "./restoring.ts";
import { NOT_RUNNING, requireState } from "./states.ts";
import type { Instance } from "./store.ts";

const CHANGES = [
  "nics",
  "disks",
  "disk_template",
  "hvparams",
  "beparams",
  "runtime_mem",
  "os_name",
  "osparams",
  "osparams_private",
  "offline",
  "pnode",
  "pnode_uuid",
  "instance_communication",
] as const;
const MIRROR_PARAMS = ["remote_node", "remote_node_uuid", "iallocator"] as const;
const FILE_PARAMS = ["file_driver", "file_storage_dir"] as const;

const isGiven = (value: unknown) =>
  value !== undefined && (typeof value !== "object" || Object.keys(value ?? {}).length > 0);

function checkRequest(params: ModifyParams): void {
  if (params.instance_communication) throw notSupported("the instance communication network");
  if (isGiven(params.ext_params)) throw notSupported("external storage providers");
  if (!CHANGES.some((name) => isGiven(params[name]))) throw wrongInput("No changes submitted");
  const mirror = MIRROR_PARAMS.find((name) => isGiven(params[name]));
  if (mirror && params.disk_template !== "drbd")
    throw wrongInput(`The parameter '${mirror}' applies only to a conversion to the drbd template`);
  const file = FILE_PARAMS.find((name) => isGiven(params[name]));
  if (file && !params.disk_template && !params.disks.some(([verb]) => verb === "add"))
    throw wrongInput(`The parameter '${file}' applies only to new disks`);
}

async function withSettings(
  context: PlanContext,
  instance: Instance,
  params: ModifyParams,
): Promise<Instance> {
  const { offline } = params;
  if (offline !== undefined) await requireState(context, instance, NOT_RUNNING, "can't change to offline");
  return {
    ...(await withOsChanges(context, instance, params)),
    hvparams: hypervisorOverrides(instance.hypervisor, instance.hvparams, params.hvparams, "instance"),
    beparams: backendOverrides(context.cluster, instance.beparams, params.beparams),
    ...(offline !== undefined && { admin_state: offline ? "offline" : "down" }),
  };
}

function reportSettings(params: ModifyParams, { hvparams, beparams, admin_state }: Instance): Report {
  const { memory, ...backend } = params.beparams;
  const bounds = memory === undefined ? {} : { maxmem: memory, minmem: memory };
  const lines = (prefix: string, given: object, typed: Record<string, unknown> = {}) =>
    Object.entries(given).map(([name, value]): Report[number] => [`${prefix}/${name}`, typed[name] ?? value]);
  return [
    ...lines("hv", params.hvparams, hvparams),
    ...lines("be", { ...backend, ...bounds }, beparams),
    ...lines("os", params.osparams),
    ...Object.keys(params.osparams_private ?? {}).map((name): Report[number] => [
      `os_private/${name}`,
      "<redacted>",
    ]),
    ...(params.offline === undefined ? [] : [["admin_state", admin_state] satisfies Report[number]]),
  ];
}

export const modifyInstance = defineOpcode({
  id: "OP_INSTANCE_SET_PARAMS",
  about: "instance_name",
  params: modifyParams,
  async plan(context, params) {
    checkRequest(params);
    const before = await lockInstance(context, params.instance_name, "evenForthcoming");
    const primary = await planPrimary(context, before, params);
    const settled = { ...(await withSettings(context, before, params)), primary_node: primary.node };
    const group = await groupOf(context, settled.primary_node);
    const disks = await planDiskWork(context, settled, params);
    const editor = nicEditor(context, { group, conflictsCheck: params.conflicts_check });
    const edited = await applyEdits("NIC", before.nics, params.nics, editor);
    const { nics, changes: plugging } = await plugNics(context, settled, before.nics, edited.devices);
    const isMoved = settled.primary_node !== before.primary_node;
    // Ports could not be taken back if a step failed, nor one change be planned over another.
    if (
      [plugging.writes?.length, isMoved, disks.steps.length || params.runtime_mem].filter(Boolean).length > 1
    )
      throw wrongInput("Change Neutron NICs, the primary node, and disks or runtime_mem in separate jobs");

    const outcome = { ...disks.outcome, nics };
    if (!params.ignore_ipolicy) requirePolicy(context, group, outcome);
    if (isMoved || isGiven(params.beparams) || disks.needs.length > 0 || params.offline === false)
      await requireRoom(context, outcome, { needs: disks.needs });
    if (disks.steps.length > 0) await requireReachable(context, settled.primary_node);

    const saved = { ...settled, ...disks.reserved, nics };
    return {
      ...together(await saveWithPorts(context, before, saved), plugging),
      undo: [...disks.undo, restoring(before, saved)],
      ...(await withRunningGuest(context, [before, outcome], params, {
        steps: [...primary.steps, ...disks.steps],
        result: [...disks.report, ...edited.report, ...reportSettings(params, saved)],
      })),
    };
  },
});
