import { eq, sql } from "drizzle-orm";
import { wrongInput, wrongState } from "../conventions/errors.ts";
import { recordEntry, together } from "../conventions/record.ts";
import { namesNode } from "../conventions/scalars.ts";
import { chores, hosts, sightings } from "../hosts/store.ts";
import { defineOpcode } from "../jobs/opcode.ts";
import { findNode, instancesOf } from "./finding.ts";
import { nodeLock } from "./returning.ts";
import { passTitle } from "./roles.ts";
import { nodes } from "./store.ts";

/** Forgets a node. A host of that name that reports afterwards joins as a new one. */
export const removeNode = defineOpcode({
  id: "OP_NODE_REMOVE",
  about: "node_name",
  params: namesNode,
  async plan(context, { node_name }) {
    const node = await findNode(context, node_name);
    context.lock(nodeLock(node));
    const [[resident], missed, all] = await context.db.read(
      instancesOf(node),
      chores.all(eq(chores.table.node, node.uuid)),
      nodes.all(),
    );
    if (resident)
      throw wrongInput(`Instance ${resident.name} is still running on the node, please remove first`);
    if (!node.offline) throw wrongState(`Node ${node.name} must be offline before it is removed`);
    for (const { command } of missed)
      context.log(` - WARNING: The host will never get ${command}, which it missed`);
    const forgotten = [chores.table, hosts.table, sightings].map(
      (table) => sql`delete from ${table} where node = ${node.uuid}`,
    );
    return together(
      { writes: [...forgotten, ...nodes.remove(node)], entries: [recordEntry("node", "delete", node)] },
      passTitle(
        context.cluster,
        all.filter(({ uuid }) => uuid !== node.uuid),
      ),
    );
  },
});
