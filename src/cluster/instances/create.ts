import { eq } from "drizzle-orm";
import { withExportDefaults } from "../backups/importing.ts";
import { alreadyExists, wrongInput, wrongState } from "../conventions/errors.ts";
import { together } from "../conventions/record.ts";
import { planDisks } from "../disks/planning.ts";
import { needsOfDisks } from "../disks/room.ts";
import { creatingDisks, deactivatingDisks } from "../disks/steps.ts";
import { startGuest } from "../guests/steps.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { type NicRequest, type NicSetting, type PlannedNic, planNic } from "../nics/planning.ts";
import { plugNics } from "../nics/ports.ts";
import { planInstallation } from "../os/installing.ts";
import { requireRoom } from "../placement/placing.ts";
import { type CreateParams, createParams } from "./create-params.ts";
import {
  chooseNodes,
  draftInstance,
  groupOf,
  namedNodes,
  type Placement,
  placedOn,
  requirePolicy,
} from "./drafting.ts";
import { instanceLock } from "./finding.ts";
import { checkName } from "./name-check.ts";
import { forgetInstance } from "./remove.ts";
import { restoring } from "./restoring.ts";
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

/** What a reservation has drawn already, its instance keeps. */
const keeping = (request: NicRequest, reserved: Nic | undefined): NicRequest => ({
  ...request,
  ...(reserved && request.mac === "auto" && { mac: undefined }),
  ...(reserved?.ip && request.ip === "pool" && { ip: undefined }),
});

async function planNics(
  context: PlanContext,
  placed: Instance,
  requests: NicRequest[],
  setting: Omit<NicSetting, "siblings">,
  reserved: Nic[] = [],
) {
  const siblings: PlannedNic[] = [];
  for (const [index, request] of requests.entries())
    siblings.push(
      await planNic(context, keeping(request, reserved[index]), { ...setting, siblings }, reserved[index]),
    );
  return plugNics(context, placed, reserved, siblings);
}

async function withDisks(context: PlanContext, placed: Instance, params: CreateParams): Promise<Instance> {
  const options = { fileStorageDir: params.file_storage_dir, fileDriver: params.file_driver };
  const disks = await planDisks(context, placed, params.disks, options);
  return {
    ...placed,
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
  async plan(context, given) {
    const params = await withExportDefaults(context, given);
    const drafted = draftInstance(context, params);
    const { name, address: ownAddress } = await checkName(context, drafted.name, params);
    const draft = { ...drafted, name };
    const reservation = await findReservation(context, name, params.commit);
    const placement = reservation
      ? await namedNodes(context, draft, reservation.primary_node, reservation.secondary_node ?? undefined)
      : await chooseNodes(context, draft, params);
    const group = await groupOf(context, placement.primary.uuid);
    const placed = placedOn({ ...draft, uuid: reservation?.uuid ?? draft.uuid }, placement);
    const setting = { group, conflictsCheck: params.conflicts_check, ownAddress };
    const { nics, changes: plugging } = await planNics(
      context,
      placed,
      params.nics,
      setting,
      reservation?.nics,
    );
    const equipped = await withDisks(context, { ...placed, nics }, params);
    if (!params.ignore_ipolicy) requirePolicy(context, group, equipped);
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
      ...together(reservation && dropInstance(reservation), addInstance(instance), plugging),
      steps: instance.forthcoming ? [] : steps,
      // A reservation keeps the new NICs, whose ports have taken the place of its own.
      undo: [
        reservation ? restoring({ ...reservation, nics }, instance) : forgetInstance({ instance: uuid }),
      ],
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
