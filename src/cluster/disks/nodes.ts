/** Checks on the nodes that hold disks, or are to. */
import { wrongInput, wrongState } from "../conventions/errors.ts";
import { groupNamed } from "../groups/store.ts";
import { cannotContact, lineTo, requireReachable } from "../hosts/calling.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { findNode } from "../nodes/finding.ts";
import type { Node } from "../nodes/store.ts";
import { policyViolations } from "../parameters/policy.ts";

/** Steps pass over an offline node, but would wait for one that is only out of reach. */
export async function requireNotAway(context: PlanContext, uuid: string | null): Promise<void> {
  if (uuid === null) return;
  const { node, bridge } = await lineTo(context, uuid);
  if (!node.offline && !bridge?.connected) throw cannotContact(node);
}

export async function receivingNode(context: PlanContext, name: string): Promise<Node> {
  const node = await findNode(context, name);
  if (node.drained) throw wrongState(`Can't use drained node ${node.name}`);
  if (!node.vm_capable) throw wrongState(`Can't use non-vm_capable node ${node.name}`);
  return requireReachable(context, node.uuid);
}

export async function violationsOn(context: PlanContext, node: Node, instance: Instance): Promise<string[]> {
  const group = await context.db.get(groupNamed(node.group_uuid));
  return group ? policyViolations(context.cluster, group, instance) : [];
}

export function enforcePolicy(
  context: PlanContext,
  ignore: boolean,
  lead: string,
  violations: string[],
): void {
  if (violations.length === 0) return;
  const message = `${lead}: ${violations.join(", ")}`;
  if (!ignore) throw wrongInput(message);
  context.log(` - WARNING: ${message}`);
}
