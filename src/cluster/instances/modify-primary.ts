/** A modification's `pnode` moves only the record, so the guest must be stopped, and its disks there already. */
import { wrongInput, wrongState } from "../conventions/errors.ts";
import { faultyIndexes, lookAtDisks } from "../disks/health.ts";
import { lineTo, requireReachable } from "../hosts/calling.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { haltGuest } from "../moves/failover.ts";
import { requireAble } from "../moves/target.ts";
import { namedNodes } from "./drafting.ts";
import type { ModifyParams } from "./modify-params.ts";
import type { Instance } from "./store.ts";

/** On an offline node, `force` is the operator's word. */
async function leaving(context: PlanContext, { uuid, primary_node: node }: Instance, force: boolean) {
  if (force && (await lineTo(context, node)).node.offline)
    return [haltGuest({ instance: uuid, node, timeoutSeconds: 0, onWord: true })];
  const { name } = await requireReachable(context, node);
  const { state } = await context.ask(node, "guests.look", { uuid });
  if (state !== "stopped") throw wrongState(`Instance is still running on ${name}`);
  return [];
}

export async function planPrimary(
  context: PlanContext,
  instance: Instance,
  { pnode, pnode_uuid, force }: ModifyParams,
): Promise<{ node: string; steps: PlannedStep[] }> {
  const named = pnode ?? pnode_uuid;
  if (!named) return { node: instance.primary_node, steps: [] };
  const { primary } = await namedNodes(context, { ...instance, disk_template: "diskless" }, named, undefined);
  const node = primary.uuid;
  if (node === instance.primary_node || instance.forthcoming) return { node, steps: [] };
  if (instance.disk_template === "drbd")
    throw wrongInput("A mirrored instance changes its primary node by failover");
  await requireAble(context, instance, primary);
  const steps = await leaving(context, instance, force);
  const [missing] = force ? [] : faultyIndexes(await lookAtDisks(context, instance.disks, node));
  if (missing !== undefined)
    throw wrongState(`Node ${primary.name} does not have disk ${missing}. Copy it there, or use force`);
  return { node, steps };
}
