/** Exports an instance to a node's export folder. */
import * as v from "valibot";
import { execFailed, notSupported, wrongInput, wrongState } from "../conventions/errors.ts";
import { flag, maybe, namesInstance, nonEmpty, shutdownTimeout, whole } from "../conventions/scalars.ts";
import { diskOn } from "../disks/disk-schema.ts";
import { withRealSizes } from "../disks/health.ts";
import { activatingDisks, deactivatingDisks, removingDisks } from "../disks/steps.ts";
import { removeVolumes } from "../disks/volume-steps.ts";
import { startGuest, stopGuest } from "../guests/steps.ts";
import { requireReachable } from "../hosts/calling.ts";
import { lockInstance } from "../instances/finding.ts";
import { forgetInstance } from "../instances/remove.ts";
import { NOT_RUNNING, requireState } from "../instances/states.ts";
import type { Instance } from "../instances/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { findNode } from "../nodes/finding.ts";
import {
  discardExport,
  finishExport,
  giveUpInstance,
  removeOldExport,
  snapshotOf,
  takeSnapshot,
} from "./export-steps.ts";
import { exportLock, nodesWithExport } from "./finding.ts";
import { noRemoteMoves } from "./importing.ts";
import { compressionOf, transferring } from "./transfers.ts";

const mode = v.picklist(["local", "remote"]);

export const prepareExport = defineOpcode({
  id: "OP_BACKUP_PREPARE",
  about: "instance_name",
  params: { ...namesInstance, mode },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    await requireReachable(context, instance.primary_node);
    if (params.mode === "remote") throw noRemoteMoves();
    return {};
  },
});

const exportParams = {
  ...namesInstance,
  compress: v.optional(v.string(), "none"),
  shutdown_timeout: shutdownTimeout,
  target_node: v.union([nonEmpty, v.array(v.unknown())]),
  target_node_uuid: maybe(nonEmpty),
  shutdown: flag(true),
  remove_instance: flag(false),
  ignore_remove_failures: flag(false),
  mode: v.optional(mode, "local"),
  x509_key_name: maybe(v.array(v.unknown())),
  destination_x509_ca: maybe(nonEmpty),
  zero_free_space: flag(false),
  zeroing_timeout_fixed: maybe(whole),
  zeroing_timeout_per_mib: maybe(v.number()),
  long_sleep: flag(false),
};

type Params = v.InferOutput<v.ObjectSchema<typeof exportParams, undefined>>;

function checkOptions(params: Params): void {
  if (params.mode === "remote") throw noRemoteMoves();
  if (params.zero_free_space) throw notSupported("zeroing free space, which needs a helper VM");
  if ((params.zeroing_timeout_fixed ?? params.zeroing_timeout_per_mib) !== undefined)
    throw wrongInput("Zeroing timeout options can only be used only with the --zero-free-space option");
  if (params.long_sleep && !params.shutdown)
    throw wrongInput("The long sleep option only makes sense when the instance can be shut down.");
}

async function targetOf(context: PlanContext, { target_node }: Params) {
  if (typeof target_node !== "string") throw wrongInput("The destination of a local export is a node's name");
  const node = await requireReachable(context, (await findNode(context, target_node)).uuid);
  if (node.drained) throw wrongState(`Can't use drained node ${node.name}`);
  return node;
}

/** What lets the guest run while its disks are read. Only logical volumes have snapshots. */
function snapshotsOf({ disks, primary_node: node }: Instance, shutdown: boolean) {
  return disks.map((disk) => {
    const { volume } = diskOn(disk, node);
    if ("path" in volume) {
      const why = shutdown
        ? "did not allow the instance to remain offline for a longer time through the --long-sleep option"
        : "requested a live export";
      throw execFailed(`Not all disks could be snapshotted, and you ${why}; aborting`);
    }
    const { vg, name } = volume.type === "drbd" ? volume.data : volume;
    return { step: takeSnapshot({ node, disk, origin: { vg, name } }), disk: snapshotOf(disk, { vg, name }) };
  });
}

export const exportInstance = defineOpcode({
  id: "OP_BACKUP_EXPORT",
  about: "instance_name",
  params: exportParams,
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    const { uuid, name, primary_node: node } = instance;
    const { shutdown, remove_instance: removes } = params;
    context.lock(exportLock(name));
    checkOptions(params);
    const compression = compressionOf(params.compress);
    const [from, to] = [await requireReachable(context, node), await targetOf(context, params)];
    const isUp = instance.admin_state === "up";
    if (removes && isUp && !shutdown)
      throw wrongState("Can not remove instance without shutting it down before");
    if (!isUp && !shutdown)
      await requireState(context, instance, NOT_RUNNING, "so it must be shut down for this");
    const disks =
      instance.disk_template === "plain" ? await withRealSizes(context, instance) : instance.disks;
    const usesSnapshots = isUp && !removes && !params.long_sleep;
    const snapshots = usesSnapshots ? snapshotsOf({ ...instance, disks }, shutdown) : [];
    const older = (await nodesWithExport(context, name)).filter((each) => each.uuid !== to.uuid);

    const read = usesSnapshots ? snapshots.map(({ disk }) => disk) : disks;
    const draft = { instance: uuid, node: to.uuid };
    const copying = read.map((disk, index) =>
      transferring(from, to, {
        source: { kind: "disk", instance: uuid, index, disk },
        sink: { kind: "dump", instance: uuid, file: disk.uuid },
        compression,
      }),
    );
    const restarting = isUp && shutdown ? [startGuest({ instance: uuid, node })] : [];
    const lowering = instance.disks_active || isUp ? [] : deactivatingDisks(instance);
    const removing = [
      giveUpInstance({ instance: uuid }),
      ...removingDisks(instance, disks, { ignoreFailures: params.ignore_remove_failures }),
      forgetInstance({ instance: uuid }),
    ];
    return {
      steps: [
        ...(shutdown ? [stopGuest({ instance: uuid, node, timeoutSeconds: params.shutdown_timeout })] : []),
        ...activatingDisks(instance, { ignoreSecondary: true }),
        ...(usesSnapshots ? [...snapshots.map(({ step }) => step), ...restarting] : []),
        discardExport(draft),
        ...copying,
        ...(snapshots.length > 0 ? [removeVolumes({ node, disks: read, lenient: true })] : []),
        finishExport({ ...draft, disks }),
        ...(removes ? removing : [...(usesSnapshots ? [] : restarting), ...lowering]),
        ...older.map((each) => removeOldExport({ node: each.uuid, name })),
      ],
      undo: [...restarting, ...lowering, discardExport(draft)],
      result: [true, disks.map(() => true)],
    };
  },
});
