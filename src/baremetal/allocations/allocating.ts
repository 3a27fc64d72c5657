/** An allocation and its node are written in one batch, so a node is never given out twice, or half. */
import type { Entry } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import type { Plan } from "../../db/change.ts";
import { type ApiError, conflict, invalid } from "../../errors.ts";
import type { Draft } from "../nodes/draft.ts";
import { conceal } from "../nodes/secrets.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { nodeEntry } from "../notifications.ts";
import { type Allocation, allocations, freeNodes, pickNode } from "./store.ts";

export function allocationEntry(action: "create" | "update" | "delete", allocation: Allocation): Entry {
  const { uuid, name, state, node_uuid, resource_class, traits, last_error } = allocation;
  return {
    type: `baremetal.allocation.${action}.end`,
    resourceId: uuid,
    relatedId: node_uuid,
    projects: [allocation.owner],
    payload: { uuid, name, state, node_uuid, resource_class, traits, last_error },
  };
}

export function duplicateAllocation({ uuid, name }: Allocation, columns: string): ApiError {
  if (columns === "allocations.name") return conflict(`An allocation with name ${name} already exists.`);
  if (columns === "allocations.uuid") return conflict(`An allocation with UUID ${uuid} already exists.`);
  return conflict(`Instance ${uuid} is already associated with a node.`);
}

function creation(allocation: Allocation): Plan<Allocation> {
  return {
    writes: [allocations.insert(allocation)],
    entries: [allocationEntry("create", allocation)],
    result: allocation,
    onDuplicate: (columns) => duplicateAllocation(allocation, columns),
  };
}

async function bind({ env }: Context, wanted: Allocation, node: Node): Promise<Plan<Allocation>> {
  const plan = creation({ ...wanted, state: "active", node_uuid: node.uuid, updated_at: Date.now() });
  const { row, writes } = nodes.update(node, {
    instance_uuid: wanted.uuid,
    allocation_uuid: wanted.uuid,
    ...(await conceal(env, node, { instance_info: { ...node.instance_info, traits: wanted.traits } })),
  });
  const changed = ["instance_uuid", "allocation_uuid", "instance_info"];
  // The node's guard goes first, so that losing a race for it is retried, not taken for a duplicate.
  return {
    ...plan,
    writes: [nodes.unchanged(node), ...plan.writes, ...writes],
    entries: [...plan.entries, nodeEntry("baremetal.node.update.end", row, { changed })],
  };
}

export async function planAllocation(context: Context, wanted: Allocation): Promise<Plan<Allocation>> {
  const [node, anyFree] = await context.db.read(pickNode(wanted), nodes.one(freeNodes(wanted)));
  if (node) return bind(context, wanted, node);
  const which =
    wanted.candidate_nodes.length > 0
      ? "none of the requested nodes are available and"
      : "no available nodes";
  const reason = anyFree
    ? `no suitable nodes have the requested traits ${wanted.traits.join(", ")}`
    : `${which} match the resource class ${wanted.resource_class}`;
  const last_error = `Failed to process allocation ${wanted.uuid}: ${reason}.`;
  return creation({ ...wanted, state: "error", last_error, updated_at: Date.now() });
}

/** Records a deployment that was made without an allocation. */
export function planBackfill(context: Context, wanted: Allocation, node: Node): Promise<Plan<Allocation>> {
  const problems = [
    node.provision_state !== "active" &&
      `Node must be in the "active" state, but the current state is "${node.provision_state}"`,
    wanted.resource_class !== node.resource_class &&
      `Resource class ${node.resource_class} does not match the requested resource class ${wanted.resource_class}`,
    wanted.traits.some((trait) => !node.traits.includes(trait)) &&
      "The node lacks some of the requested traits",
    wanted.candidate_nodes.length > 0 &&
      !wanted.candidate_nodes.includes(node.uuid) &&
      "Candidate nodes must be empty or contain the target node",
  ].filter(Boolean);
  if (problems.length > 0)
    throw invalid(`Cannot backfill an allocation for node ${node.uuid}: ${problems.join("; ")}`);
  if (node.instance_uuid && node.instance_uuid !== wanted.uuid) {
    throw conflict(`Node ${node.uuid} is associated with instance ${node.instance_uuid}.`);
  }
  return bind(context, wanted, node);
}

export function planRelease(allocation: Allocation, node: Node | undefined): Plan<undefined> {
  const plan = {
    writes: allocations.remove(allocation),
    entries: [allocationEntry("delete", allocation)],
    result: undefined,
  };
  if (!node) return plan;
  if (!node.maintenance && (node.provision_state === "active" || (node.work && node.work.kind !== "power"))) {
    throw conflict(
      `Cannot remove allocation ${allocation.uuid} for node ${node.uuid}, because the node is in state ${node.provision_state} (and maintenance mode is off)`,
    );
  }
  const { row, writes } = nodes.update(node, { instance_uuid: null, allocation_uuid: null });
  plan.writes.push(...writes);
  plan.entries.push(
    nodeEntry("baremetal.node.update.end", row, { changed: ["instance_uuid", "allocation_uuid"] }),
  );
  return plan;
}

/** For a node whose instance is gone. */
export function dropAllocation(draft: Draft): void {
  if (!draft.allocation) return;
  draft.writes.push(...allocations.remove(draft.allocation));
  draft.entries.push(allocationEntry("delete", draft.allocation));
  draft.set({ allocation_uuid: null });
}
