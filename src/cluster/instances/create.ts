import { eq } from "drizzle-orm";
import { alreadyExists, unknownEntity, wrongInput, wrongState } from "../conventions/errors.ts";
import { together } from "../conventions/record.ts";
import { planDisks } from "../disks/planning.ts";
import { needsOfDisks } from "../disks/room.ts";
import { creatingDisks, deactivatingDisks } from "../disks/steps.ts";
import { type Group, groupNamed } from "../groups/store.ts";
import { startGuest } from "../guests/steps.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { planNic } from "../nics/planning.ts";
import { planInstallation } from "../os/installing.ts";
import { policyViolations } from "../parameters/policy.ts";
import { requireRoom } from "../placement/placing.ts";
import { type CreateParams, createParams } from "./create-params.ts";
import { chooseNodes, draftInstance, namedNodes, type Placement, placedOn } from "./drafting.ts";
import { instanceLock } from "./finding.ts";
import { forgetInstance } from "./remove.ts";
import { addInstance, dropInstance } from "./saving.ts";
import { type Instance, instances, type Nic } from "./store.ts";

/** The forthcoming instance that `commit` makes real. */
async function findReservation(context: PlanContext, name: string, commit: boolean) {
  context.lock(instanceLock(name));
  const found = await context.db.get(instances.one(eq(instances.table.name, name)));
  if (!commit && found) throw alreadyExists(`Instance '${name}' is already in the cluster`);
  if (commit && !found) throw wrongInput(`Instance ${name} unknown`);
  if (found && !found.forthcoming)
    throw wrongState(`Instance ${name} (with uuid ${found.uuid}) not forthcoming but --commit was passed.`);
  return found;
}

async function equip(
  context: PlanContext,
  placed: Instance,
  group: Group,
  params: CreateParams,
): Promise<Instance> {
  const nics: Nic[] = [];
  for (const request of params.nics)
    nics.push(
      await planNic(context, request, { group, siblings: nics, conflictsCheck: params.conflicts_check }),
    );
  const options = { fileStorageDir: params.file_storage_dir, fileDriver: params.file_driver };
  const disks = await planDisks(context, placed, params.disks, options);
  return {
    ...placed,
    nics,
    disks,
    disks_active: disks.length > 0 ? !placed.forthcoming : placed.admin_state === "up",
  };
}

const settledNodes = ({ primary, secondary }: Placement) => ({
  pnode: primary.name,
  pnode_uuid: primary.uuid,
  ...(secondary && { snode: secondary.name, snode_uuid: secondary.uuid }),
});

export const createInstance = defineOpcode({
  id: "OP_INSTANCE_CREATE",
  about: "instance_name",
  params: createParams,
  async plan(context, params) {
    const { cluster } = context;
    const draft = draftInstance(context, params);
    const reservation = await findReservation(context, draft.name, params.commit);
    const placement = reservation
      ? await namedNodes(context, draft, reservation.primary_node, reservation.secondary_node ?? undefined)
      : await chooseNodes(context, draft, params);
    const group = await context.db.get(groupNamed(placement.primary.group_uuid));
    if (!group) throw unknownEntity(`The group of node ${placement.primary.name} is gone`);
    const placed = placedOn({ ...draft, uuid: reservation?.uuid ?? draft.uuid }, placement);
    const equipped = await equip(context, placed, group, params);

    const violations = params.ignore_ipolicy ? [] : policyViolations(cluster, group, equipped);
    if (violations.length > 0)
      throw wrongInput(
        `Instance allocation to group ${group.uuid} (${group.name}) violates policy: ${violations.join(", ")}`,
      );
    const { instance, steps: installing } = await planInstallation(context, equipped, params);
    await requireRoom(context, instance, { needs: needsOfDisks(instance.disks) });

    const { uuid, primary_node: node } = instance;
    const nodes = [placement.primary, placement.secondary].flatMap((each) => each ?? []);
    const steps = [
      ...creatingDisks(instance, instance.disks, { waitForSync: params.wait_for_sync }),
      ...installing,
      ...(instance.admin_state === "up"
        ? [startGuest({ instance: uuid, node, isNew: true })]
        : deactivatingDisks(instance)),
    ];
    return {
      ...together(reservation && dropInstance(reservation), addInstance(instance)),
      steps: instance.forthcoming ? [] : steps,
      undo: [forgetInstance({ instance: uuid })],
      result: nodes.map((each) => each.name),
      dryRunResult: nodes.map((each) => each.uuid),
      settled: {
        ...settledNodes(placement),
        hypervisor: instance.hypervisor,
        disk_template: instance.disk_template,
      },
    };
  },
});
