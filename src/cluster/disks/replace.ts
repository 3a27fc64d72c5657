/** Gives one side of a mirror new volumes, on the same node or on another, while the guest runs. */
import * as v from "valibot";
import { refused, wrongInput, wrongState } from "../conventions/errors.ts";
import { flag, maybe, namesInstance, nonEmpty } from "../conventions/scalars.ts";
import { lineTo, requireReachable } from "../hosts/calling.ts";
import { lockInstance } from "../instances/finding.ts";
import { defineOpcode, type Plan, type PlanContext } from "../jobs/opcode.ts";
import type { Node } from "../nodes/store.ts";
import { chosenAllocator, placeSecondary, requireRoom } from "../placement/placing.ts";
import { areMirrored } from "./disk-schema.ts";
import { faultyIndexes, lookAtDisks } from "./health.ts";
import { enforcePolicy, receivingNode, requireNotAway, violationsOn } from "./nodes.ts";
import { type Mirrored, movingSecondary, type Side, swappingVolumes } from "./replacement.ts";
import { diskAt, diskIndex } from "./request.ts";
import { needsOfDisks } from "./room.ts";

async function findFaults(context: PlanContext, instance: Mirrored): Promise<[Side, number[]]> {
  const { name, disks } = instance;
  const primary = await lookAtDisks(context, disks, instance.primary_node);
  const secondary = await lookAtDisks(context, disks, instance.secondary_node);
  if ([...primary, ...secondary].some(({ mirror }) => !mirror))
    throw wrongState(`Please run activate-disks on instance ${name} first`);
  const [onPrimary, onSecondary] = [faultyIndexes(primary), faultyIndexes(secondary)];
  if (onPrimary.length > 0 && onSecondary.length > 0)
    throw wrongState(
      `Instance ${name} has faulty disks on more than one node and can not be repaired automatically`,
    );
  return onPrimary.length > 0 ? ["primary", onPrimary] : ["secondary", onSecondary];
}

async function checkNewSecondary(
  context: PlanContext,
  instance: Mirrored,
  node: Node,
  ignorePolicy: boolean,
) {
  if (node.uuid === instance.primary_node)
    throw wrongInput("The specified node is the primary node of the instance");
  if (node.uuid === instance.secondary_node)
    throw wrongInput("The specified node is already the secondary node of the instance");
  const lead = `Instance does not meet target node group's (${node.group_uuid}) instance policy`;
  enforcePolicy(context, ignorePolicy, lead, await violationsOn(context, node, instance));
  await requireRoom(
    context,
    { ...instance, secondary_node: node.uuid },
    { needs: needsOfDisks(instance.disks) },
  );
}

async function announce(context: PlanContext, instance: Mirrored, indexes: number[]): Promise<void> {
  context.log(`Replacing disk(s) ${indexes.join(", ")} for instance '${instance.name}'`);
  context.log(`Current primary node: ${(await lineTo(context, instance.primary_node)).node.name}`);
  context.log(`Current secondary node: ${(await lineTo(context, instance.secondary_node)).node.name}`);
}

export const replaceDisks = defineOpcode({
  id: "OP_INSTANCE_REPLACE_DISKS",
  about: "instance_name",
  params: {
    ...namesInstance,
    early_release: flag(false),
    ignore_ipolicy: flag(false),
    mode: v.picklist(["replace_on_primary", "replace_on_secondary", "replace_new_secondary", "replace_auto"]),
    disks: v.nullish(v.array(diskIndex), []),
    remote_node: maybe(nonEmpty),
    remote_node_uuid: maybe(nonEmpty),
    iallocator: maybe(nonEmpty),
  },
  async plan(context, params): Promise<Plan> {
    const { mode, iallocator, ignore_ipolicy: ignorePolicy, early_release: earlyRelease } = params;
    const remote = params.remote_node ?? params.remote_node_uuid;
    const moves = mode === "replace_new_secondary";
    if (moves && !(remote ?? iallocator))
      throw wrongInput(
        "When changing the secondary either an iallocator script must be used or the new node given",
      );
    if (!moves && (remote ?? iallocator))
      throw wrongInput(
        "The iallocator and new node options can only be used when changing the secondary node",
      );
    const allocator = moves ? chosenAllocator(context.cluster, iallocator, remote) : undefined;

    const stored = await lockInstance(context, params.instance_name, "evenForthcoming");
    const { secondary_node } = stored;
    if (!secondary_node || !areMirrored(stored.disks))
      throw refused(
        "internal_error",
        "The instance has a strange layout, expected one secondary but found 0",
      );
    const instance = { ...stored, secondary_node };
    if (params.disks.length > 0 && (moves || mode === "replace_auto"))
      throw wrongInput("Cannot specify disks to be replaced");
    const all = [...instance.disks.keys()];
    await requireReachable(context, instance.primary_node);

    if (moves) {
      await requireNotAway(context, secondary_node);
      const node = allocator
        ? await placeSecondary(context, instance, { allocator })
        : await receivingNode(context, String(remote));
      if (allocator)
        context.log(` - INFO: Selected new secondary for instance '${instance.name}': ${node.name}`);
      await checkNewSecondary(context, instance, node, ignorePolicy);
      await announce(context, instance, all);
      return movingSecondary(context, instance, node.uuid, earlyRelease);
    }

    await requireReachable(context, secondary_node);
    for (const index of params.disks) diskAt(instance.disks, index);
    if (instance.forthcoming) return {};
    const named: [Side, number[]] = [
      mode === "replace_on_primary" ? "primary" : "secondary",
      params.disks.length > 0 ? params.disks : all,
    ];
    const [side, indexes] = mode === "replace_auto" ? await findFaults(context, instance) : named;
    if (indexes.length === 0) {
      context.log(`No disks need replacement for instance '${instance.name}'`);
      return {};
    }
    await announce(context, instance, indexes);
    return swappingVolumes(instance, side, indexes, earlyRelease);
  },
});
