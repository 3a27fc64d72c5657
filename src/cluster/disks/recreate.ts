/** Makes empty disks in the place of lost ones. It never overwrites a volume that is there. */
import * as v from "valibot";
import { execFailed, wrongInput, wrongState } from "../conventions/errors.ts";
import { maybe, namesInstance, nonEmpty, nonNegative } from "../conventions/scalars.ts";
import { lineTo, requireReachable } from "../hosts/calling.ts";
import { lockInstance } from "../instances/finding.ts";
import { NOT_RUNNING, requireState } from "../instances/states.ts";
import type { Instance } from "../instances/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { haltGuest } from "../moves/failover.ts";
import { saveWithPorts } from "../nics/ports.ts";
import { chosenAllocator, place, requireRoom } from "../placement/placing.ts";
import { type Disk, replicaOn } from "./disk-schema.ts";
import { lookAtDisks } from "./health.ts";
import { receivingNode, requireNotAway } from "./nodes.ts";
import { planVolume, withNewVolumes } from "./planning.ts";
import { awaiting, recordDisks, restoringDisks, succeeded } from "./recording.ts";
import { type DiskRequest, diskChanges, diskRequest } from "./request.ts";
import { needsOfDisks } from "./room.ts";
import { creatingDisks, deactivatingDisks, layoutOf, nodesOf } from "./steps.ts";
import { backingOf, lowerVolumes, removeVolumes } from "./volume-steps.ts";

type Wanted = Map<number, Partial<Pick<Disk, "size" | "mode">>>;

function wantedDisks({ disks }: Instance, given: (number | [number, DiskRequest])[]): Wanted {
  const wanted: Wanted = new Map();
  for (const each of given.length > 0 ? given : disks.keys()) {
    const [index, request] = typeof each === "number" ? [each, {}] : each;
    if (wanted.has(index) && typeof each !== "number")
      throw wrongInput(`Some disks have been specified more than once: ${index}`);
    const fixed = Object.keys(request).filter((key) => !["size", "mode", "spindles"].includes(key));
    if (fixed.length > 0)
      throw wrongInput(
        `Parameters for disk ${index} try to change unmodifyable parameter(s): ${fixed.join(", ")}`,
      );
    if (index >= disks.length) throw wrongInput(`Invalid disk index '${index}'`);
    wanted.set(index, diskChanges(request));
  }
  return wanted;
}

async function newNodes(
  context: PlanContext,
  instance: Instance,
  names: string[],
  given: string | undefined,
) {
  const allocator = chosenAllocator(context.cluster, given, names[0]);
  if (allocator) {
    const { primary, secondary } = await place(context, instance, {
      allocator,
      needs: needsOfDisks(instance.disks),
      devices: { disks: instance.disks, nics: [] },
      group: (await lineTo(context, instance.primary_node)).node.group_uuid,
      ignorePolicy: false,
      pending: [],
    });
    return { primary_node: primary.uuid, secondary_node: secondary?.uuid ?? null };
  }
  const count = instance.secondary_node ? 2 : 1;
  if (names.length !== count)
    throw wrongInput(
      `Instance ${instance.name} currently has ${count} nodes, but ${names.length} replacement nodes were specified`,
    );
  const [primary = "", secondary] = names;
  const primary_node = (await receivingNode(context, primary)).uuid;
  const secondary_node = secondary ? (await receivingNode(context, secondary)).uuid : null;
  if (primary_node === secondary_node) throw wrongInput("The secondary node cannot be the primary node");
  return { primary_node, secondary_node };
}

/** Under new names, so that a failure's clean-up can only meet what this job has made. */
async function renewed(
  context: PlanContext,
  before: Instance,
  placed: Instance,
  wanted: Wanted,
): Promise<Disk[]> {
  const disks: Disk[] = [];
  for (const [index, disk] of withNewVolumes(before.disks).entries()) {
    if (!wanted.has(index)) continue;
    const old = disk.volume.type === "drbd" && replicaOn(disk.volume, before.primary_node);
    const volume = old
      ? await planVolume(context, placed, index, { vg: old.data.vg, metavg: old.meta.vg }, {})
      : disk.volume;
    disks.push({ ...disk, ...wanted.get(index), volume });
  }
  return disks;
}

async function requireLost(context: PlanContext, instance: Instance, disks: Disk[], nodes: string[]) {
  for (const node of nodes) {
    const [kept] = (await lookAtDisks(context, disks, node)).flatMap(({ data }) => data ?? []);
    if (!kept) continue;
    const { name } = (await lineTo(context, node)).node;
    throw execFailed(
      `Can't create block device on node ${name} for instance ${instance.name}: ${kept.path} exists already`,
    );
  }
}

/** Where the offline host cannot confirm the stop, a shutdown on record is the operator's word. */
async function abandoning(context: PlanContext, { uuid, name, admin_state, primary_node }: Instance) {
  const { node, bridge } = await lineTo(context, primary_node);
  const onWord = admin_state !== "up";
  if (!onWord && !bridge?.connected)
    throw wrongState(
      `Node ${node.name} cannot confirm that instance ${name} has stopped. Make sure that the node is down, and shut the instance down with ignore_offline_nodes`,
    );
  return haltGuest({ instance: uuid, node: primary_node, timeoutSeconds: 0, onWord });
}

export const recreateDisks = defineOpcode({
  id: "OP_INSTANCE_RECREATE_DISKS",
  about: "instance_name",
  params: {
    ...namesInstance,
    disks: v.optional(
      v.union([v.array(nonNegative), v.array(v.strictTuple([nonNegative, diskRequest]))]),
      [],
    ),
    nodes: v.optional(v.array(nonEmpty), []),
    node_uuids: maybe(v.array(nonEmpty)),
    iallocator: maybe(nonEmpty),
  },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    const { uuid, name } = instance;
    const names = params.nodes.length > 0 ? params.nodes : (params.node_uuids ?? []);
    const moves = names.length > 0 || params.iallocator !== undefined;
    if (instance.disks.length === 0) throw wrongInput(`Instance '${name}' has no disks`);
    const wanted = wantedDisks(instance, params.disks);
    const abandons = moves && (await lineTo(context, instance.primary_node)).node.offline;
    const halting = abandons ? [await abandoning(context, instance)] : [];
    if (!abandons) await requireState(context, instance, NOT_RUNNING, "cannot recreate disks");
    if (moves && wanted.size < instance.disks.length)
      throw wrongInput("Can't recreate disks partially and change the nodes at the same time");

    const placed = {
      ...instance,
      ...(moves && (await newNodes(context, instance, names, params.iallocator))),
    };
    const { primary_node, secondary_node } = placed;
    const old = instance.disks.filter((_, index) => wanted.has(index));
    const [oldNodes, nodes] = [nodesOf(layoutOf(instance, old)), nodesOf(layoutOf(placed, old))];
    for (const node of nodes) await requireReachable(context, node);
    for (const node of oldNodes) await requireNotAway(context, node);
    const staying = oldNodes.filter((node) => nodes.includes(node));
    await requireLost(context, instance, old, instance.disk_template === "sharedfile" ? nodes : staying);
    const fresh = await renewed(context, instance, placed, wanted);
    const disks = succeeded(instance.disks, fresh);
    await requireRoom(context, { ...placed, disks }, { needs: needsOfDisks(disks) });
    if (staying.length < oldNodes.length)
      context.log(
        " - WARNING: Changing the instance's nodes, you will have to remove any disks left on the older nodes manually",
      );

    // What it is to be is saved at once, which holds its room. `next` holds on to the old numbers meanwhile.
    const values = { primary_node, secondary_node, disks: awaiting(disks, old) };
    return {
      ...(await saveWithPorts(context, instance, values)),
      steps: [
        ...halting,
        ...(secondary_node ? oldNodes.map((node) => lowerVolumes({ node, disks: old })) : []),
        ...creatingDisks(placed, fresh),
        recordDisks({ instance: uuid, values: { disks }, final: true }),
        ...(secondary_node
          ? staying.map((node) =>
              removeVolumes({ node, disks: backingOf(old, node, ["meta"]), lenient: true }),
            )
          : []),
        ...(secondary_node ? deactivatingDisks(placed) : []),
      ],
      undo: [restoringDisks(instance)],
    };
  },
});
