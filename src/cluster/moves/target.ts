/** The node that an instance is to move to, and whether it may. */
import { eq } from "drizzle-orm";
import type * as v from "valibot";
import { wrongInput, wrongState } from "../conventions/errors.ts";
import { flag, maybe, namesInstance, nonEmpty } from "../conventions/scalars.ts";
import { faultyIndexes, lookAtDisks } from "../disks/health.ts";
import { findGroup } from "../groups/finding.ts";
import { describeGuest } from "../guests/description.ts";
import { requireReachable } from "../hosts/calling.ts";
import { hosts } from "../hosts/store.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { findNode } from "../nodes/finding.ts";
import type { Node } from "../nodes/store.ts";
import { policyViolations } from "../parameters/policy.ts";
import { chosenAllocator, placePrimary } from "../placement/placing.ts";

export const targetParams = {
  target_node: maybe(nonEmpty),
  iallocator: maybe(nonEmpty),
  ignore_ipolicy: flag(false),
};

export const moveParams = {
  ...namesInstance,
  ...targetParams,
  target_node_uuid: maybe(nonEmpty),
  cleanup: flag(false),
};

type MoveParams = v.InferOutput<v.ObjectSchema<typeof moveParams, undefined>>;

export const isMovable = ({ disk_template }: Instance) =>
  disk_template !== "file" && disk_template !== "plain";

export function requireMovable(instance: Instance, isFailover: boolean): void {
  if (isMovable(instance)) return;
  throw wrongState(
    `Instance's disk layout '${instance.disk_template}' does not allow ${isFailover ? "failovers" : "migrations"}`,
  );
}

async function chooseTarget(
  context: PlanContext,
  instance: Instance,
  params: MoveParams,
  isFailover: boolean,
) {
  const name = params.target_node ?? params.target_node_uuid;
  const named = name === undefined ? undefined : await findNode(context, name);
  requireMovable(instance, isFailover);
  if (instance.secondary_node) {
    if (!params.iallocator && (!named || named.uuid === instance.secondary_node))
      return findNode(context, instance.secondary_node);
    throw wrongInput(
      `Instances with disk types drbd cannot be ${isFailover ? "failed over" : "migrated"} to arbitrary nodes (neither an iallocator nor a target node can be passed)`,
    );
  }
  const allocator = chosenAllocator(context.cluster, params.iallocator, name);
  if (named) return named;
  const node = await placePrimary(context, instance, String(allocator));
  context.log(
    ` - INFO: Selected nodes for instance ${instance.name} via iallocator ${allocator}: ${node.name}`,
  );
  return node;
}

/** Found out before the guest is stopped, where a start would find it out after. */
export async function requireAble({ db }: PlanContext, instance: Instance, node: Node): Promise<void> {
  const [source, target] = await db.read(
    hosts.one(eq(hosts.table.node, instance.primary_node)),
    hosts.one(eq(hosts.table.node, node.uuid)),
  );
  const lacking = (what: string) => wrongState(`Node ${node.name} does not have the instance's ${what}`);
  if (!target?.facts?.hypervisors.includes(instance.hypervisor))
    throw lacking(`hypervisor, ${instance.hypervisor}`);
  if (!target.facts.diskTemplates.includes(instance.disk_template))
    throw lacking(`disk template, ${instance.disk_template}`);
  const { architecture } = source?.facts ?? target.facts;
  if (target.facts.architecture !== architecture) throw lacking(`architecture, ${architecture}`);
}

/** For a failover. A migration finds out while the guest still runs on its source. */
export async function requireStartable(context: PlanContext, instance: Instance, node: Node): Promise<void> {
  const { seed: _seed, ...guest } = await describeGuest(context, instance, node.uuid);
  await context.ask(node.uuid, "guests.check", { guest });
  const shared = instance.disk_template === "sharedfile" ? instance.disks : [];
  const [missing] = faultyIndexes(await lookAtDisks(context, shared, node.uuid));
  if (missing !== undefined)
    throw wrongState(
      `Node ${node.name} does not see disk ${missing}. Check that its shared storage is mounted`,
    );
}

export async function findTarget(
  context: PlanContext,
  instance: Instance,
  params: MoveParams,
  isFailover: boolean,
): Promise<Node> {
  const node = await chooseTarget(context, instance, params, isFailover);
  const violations = policyViolations(context.cluster, await findGroup(context, node.group_uuid), instance);
  if (violations.length > 0) {
    const message = `Instance does not meet target node group's (${node.group_uuid}) instance policy: ${violations.join(", ")}`;
    if (!params.ignore_ipolicy) throw wrongInput(message);
    context.log(` - WARNING: ${message}`);
  }
  if (node.uuid === instance.primary_node)
    throw wrongState(`Cannot migrate instance ${instance.name} to its primary (${node.name})`);
  if (node.drained) throw wrongState(`Can't use drained node ${node.name}`);
  if (!node.vm_capable) throw wrongState(`Can't use non-vm_capable node ${node.name}`);
  await requireReachable(context, node.uuid);
  await requireAble(context, instance, node);
  return node;
}
