/** Exports are recorded nowhere but in the nodes' export folders, so the hosts are asked. */
import { sql } from "drizzle-orm";
import { bridges } from "../../bridges/store.ts";
import { OpError } from "../conventions/errors.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { type Node, nodes } from "../nodes/store.ts";

/** Keeps an export from being replaced while it is imported. */
export const exportLock = (path: string) => `export/${path.split("/").findLast(Boolean)}`;

/** Those that can be reached, and have an export at the path. */
export async function nodesWithExport(context: PlanContext, path: string): Promise<Node[]> {
  const reachable = await context.db.get(
    nodes.all(sql`not offline and bridge in (select uuid from ${bridges.table} where connected)`),
  );
  const answers = await Promise.all(
    reachable.map(({ uuid }) =>
      context.ask(uuid, "exports.read", { path }).catch((error) => {
        if (!(error instanceof OpError)) throw error;
        context.log(` - WARNING: ${error.message}`);
      }),
    ),
  );
  return reachable.filter((_, index) => answers[index]);
}
