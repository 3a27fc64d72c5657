/** The part of a modification that adds, changes, removes or converts disks. */
import { wrongInput } from "../conventions/errors.ts";
import { planConversion } from "../disks/conversion.ts";
import type { Disk } from "../disks/disk-schema.ts";
import { type DiskRequest, planDisks } from "../disks/planning.ts";
import { recordDisks } from "../disks/recording.ts";
import { checkDiskNames, diskChanges } from "../disks/request.ts";
import { type DiskNeed, diskNeeds, needsOfDisks } from "../disks/room.ts";
import { creatingDisks, deactivatingDisks, removingDisks } from "../disks/steps.ts";
import { isHotplugged } from "../guests/hotplug.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { chosenAllocator, placeSecondary } from "../placement/placing.ts";
import { enabledTemplate, namedNodes } from "./drafting.ts";
import { applyEdits, type Editor, type Report } from "./edits.ts";
import type { ModifyParams } from "./modify-params.ts";
import { NOT_RUNNING, requireState } from "./states.ts";
import type { Instance } from "./store.ts";

export interface DiskWork {
  /** The instance once the steps have run. */
  outcome: Instance;
  /** What its row says until then. */
  reserved: Partial<Instance>;
  needs: DiskNeed[];
  steps: PlannedStep[];
  undo: PlannedStep[];
  report: Report;
}

const fileOptions = (params: ModifyParams) => ({
  fileStorageDir: params.file_storage_dir,
  fileDriver: params.file_driver,
});

async function mirrorNode(context: PlanContext, instance: Instance, named?: string, given?: string) {
  const allocator = chosenAllocator(context.cluster, given, named);
  if (!allocator) return named;
  const sizes = instance.disks.map(({ size, volume }) => ({
    size,
    ...("vg" in volume && { vg: volume.vg }),
  }));
  const needs = diskNeeds(context.cluster, "drbd", sizes);
  return (await placeSecondary(context, instance, { allocator, needs })).uuid;
}

async function convert(context: PlanContext, instance: Instance, params: ModifyParams): Promise<DiskWork> {
  if (params.disks.length > 0)
    throw wrongInput("Disk template conversion and other disk changes not supported at the same time");
  const template = enabledTemplate(context.cluster, params.disk_template);
  await requireState(context, instance, ["down"], "cannot change disk template");
  const named = params.remote_node ?? params.remote_node_uuid;
  const snode = template === "drbd" ? await mirrorNode(context, instance, named, params.iallocator) : named;
  const { secondary } = await namedNodes(
    context,
    { ...instance, disk_template: template },
    instance.primary_node,
    snode,
  );
  const conversion = {
    ...fileOptions(params),
    template,
    secondary: secondary?.uuid,
    waitForSync: params.wait_for_sync,
  };
  const { converted, ...work } = await planConversion(context, instance, conversion);
  return {
    ...work,
    outcome: converted,
    needs: needsOfDisks(converted.disks),
    report: [["disk_template", template]],
  };
}

function diskEditor(
  context: PlanContext,
  instance: Instance,
  params: ModifyParams,
): Editor<Disk, DiskRequest> {
  return {
    async add(disks, index, request) {
      const wanted = instance.disk_template === "diskless" ? request.dev_type : instance.disk_template;
      if (!wanted || wanted === "diskless") throw wrongInput("Must specify disk type on diskless instance");
      if (!params.wait_for_sync && !instance.disks_active)
        throw wrongInput(
          "Can't add a disk to an instance with deactivated disks and --no-wait-for-sync given",
        );
      const owner = { ...instance, disks, disk_template: enabledTemplate(context.cluster, String(wanted)) };
      const [disk] = await planDisks(context, owner, [request], fileOptions(params));
      if (!disk) throw new Error("A disk was asked for, and none was planned");
      return [disk, [[`disk/${index}`, `add:size=${disk.size},mode=${disk.mode}`]]];
    },
    async modify(_others, index, request, disk) {
      const { size, vg, metavg, ...changes } = diskChanges(request);
      if (size !== undefined) throw wrongInput("Disk size change not possible, use grow-disk");
      if (vg ?? metavg) throw wrongInput("A disk's volume group cannot be changed");
      return [
        { ...disk, ...changes },
        Object.entries(changes).map(([key, value]) => [`disk.${key}/${index}`, value]),
      ];
    },
  };
}

async function edit(context: PlanContext, instance: Instance, params: ModifyParams): Promise<DiskWork> {
  const { devices: disks, report } = await applyEdits(
    "disk",
    instance.disks,
    params.disks,
    diskEditor(context, instance, params),
  );
  checkDiskNames(disks);
  const beyond = (some: Disk[], others: Disk[]) =>
    some.filter((disk) => !others.some(({ uuid }) => uuid === disk.uuid));
  const [added, removed] = [beyond(disks, instance.disks), beyond(instance.disks, disks)];
  if (removed.length > 0 && !isHotplugged(instance, params))
    await requireState(
      context,
      instance,
      NOT_RUNNING,
      "can't remove volume from a running instance without using hotplug",
    );
  const disk_template = disks[0]?.volume.type ?? (removed.length > 0 ? "diskless" : instance.disk_template);
  if (disks.some((disk) => disk.volume.type !== disk_template))
    throw wrongInput("An instance's disks must have one template");
  const values = {
    disks,
    disk_template,
    secondary_node: disk_template === "drbd" ? instance.secondary_node : null,
  };
  const outcome = { ...instance, ...values };
  const work = { outcome, needs: needsOfDisks(added), undo: [], report };
  if (instance.forthcoming || added.length + removed.length === 0)
    return { ...work, reserved: values, steps: [] };
  const steps = [
    ...creatingDisks(outcome, added, { waitForSync: params.wait_for_sync }),
    recordDisks({ instance: instance.uuid, values, final: true }),
    ...removingDisks(instance, removed),
    ...(instance.disks_active || added.length === 0 ? [] : deactivatingDisks(outcome)),
  ];
  return { ...work, reserved: { disks: [...instance.disks, ...added] }, steps };
}

export const planDiskWork = (
  context: PlanContext,
  instance: Instance,
  params: ModifyParams,
): Promise<DiskWork> =>
  params.disk_template ? convert(context, instance, params) : edit(context, instance, params);
