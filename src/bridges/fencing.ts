/**
 * A bridge that lost a node's work while it was away, to another bridge or to a deletion, may still be running
 * its commands and serving its boot script. A fence is the note to end those, before it is given anything new.
 */

import { eq, type SQL, sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import { change } from "../db/change.ts";
import type { Query } from "../db/database.ts";
import { observingQuery } from "../epoch/interface.ts";
import { isAmong } from "../resources/page.ts";
import { FENCING_COMMANDS } from "./protocol/tunnel.ts";
import { fences } from "./store.ts";

const PAGE = 200;

export const raiseFence = (bridge: string, node: string): SQL =>
  sql`insert or ignore into ${fences} (bridge, node) values (${bridge}, ${node})`;

export const dropFences = (bridge: string): SQL =>
  sql`delete from ${fences} where ${eq(fences.bridge, bridge)}`;

const fencedNodes = (bridge: string): Query<string[]> => ({
  statement: sql`select node from ${fences} where ${eq(fences.bridge, bridge)} limit ${PAGE}`,
  decode: (rows) => rows.map((row) => String(row.node)),
});

export const fenceCounts = (): Query<Map<string, number>> => ({
  statement: sql`select bridge, count(*) as count from ${fences} group by bridge`,
  decode: (rows) => new Map(rows.map((row) => [String(row.bridge), Number(row.count)])),
});

/**
 * `send` says whether the bridge got the command. What it did not get waits for its next connection.
 * `held`: Rackwire only observes, and fences are left.
 */
export async function enforceFences(
  context: Context,
  bridge: string,
  send: (node: string, name: string) => Promise<boolean>,
): Promise<"held" | undefined> {
  const enforce = async (node: string) => {
    for (const name of FENCING_COMMANDS) if (!(await send(node, name))) return false;
    return true;
  };
  for (;;) {
    const [nodes, observing] = await context.db.read(fencedNodes(bridge), observingQuery());
    if (observing && nodes.length > 0) return "held";
    if (nodes.length === 0 || !(await Promise.all(nodes.map(enforce))).every(Boolean)) return;
    await change(context, async () => ({
      writes: [sql`${dropFences(bridge)} and ${isAmong(fences.node, nodes)}`],
      entries: [{ type: "rackwire.bridge.fence", resourceId: bridge, payload: { nodes } }],
      result: undefined,
    }));
  }
}
