/**
 * A bridge that lost a node's work while it was away, to another bridge or to a deletion, may still be running
 * its commands and serving its boot script. A fence is the note to end those, before it is given anything new.
 */
import { eq, type SQL, sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import { change } from "../db/change.ts";
import type { Query } from "../db/database.ts";
import { isAmong } from "../resources/page.ts";
import { fences } from "./store.ts";

const PAGE = 200;

/** Every release knows these. A bridge with no boot server refuses the second, which is as good. */
const FENCING_COMMANDS = ["commands.cancel", "netboot.clear"] as const;

export const raiseFence = (bridge: string, node: string): SQL =>
  sql`insert or ignore into ${fences} (bridge, node) values (${bridge}, ${node})`;

export const dropFences = (bridge: string): SQL =>
  sql`delete from ${fences} where ${eq(fences.bridge, bridge)}`;

const fencedNodes = (bridge: string): Query<string[]> => ({
  statement: sql`select node from ${fences} where ${eq(fences.bridge, bridge)} limit ${PAGE}`,
  decode: (rows) => rows.map((row) => String(row.node)),
});

/** `send` says whether the bridge got the command. What it did not get waits for its next connection. */
export async function enforceFences(
  context: Context,
  bridge: string,
  send: (node: string, name: string) => Promise<boolean>,
): Promise<void> {
  const enforce = async (node: string) => {
    for (const name of FENCING_COMMANDS) if (!(await send(node, name))) return false;
    return true;
  };
  for (;;) {
    const nodes = await context.db.get(fencedNodes(bridge));
    if (nodes.length === 0 || !(await Promise.all(nodes.map(enforce))).every(Boolean)) return;
    await change(context, async () => ({
      writes: [sql`${dropFences(bridge)} and ${isAmong(fences.node, nodes)}`],
      entries: [{ type: "rackwire.bridge.fence", resourceId: bridge, payload: { nodes } }],
      result: undefined,
    }));
  }
}
