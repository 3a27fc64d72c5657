import { type SQL, sql } from "drizzle-orm";
import { type Bridge, machineBridges } from "../../bridges/store.ts";
import type { Database, Query } from "../../db/database.ts";
import { notFound } from "../../errors.ts";
import type { Settings } from "../../settings/definition.ts";
import { currentSettings } from "../../settings/store.ts";
import { type Allocation, allocationOfNode } from "../allocations/store.ts";
import { toBoolean } from "../conventions/scalars.ts";
import { type Port, portsOfNode } from "../ports/store.ts";
import { type Node, nodeByUuid, nodes } from "./store.ts";

interface Child {
  uuid: string;
  hasOwnSupply: boolean;
}

const childrenOfNode = (parent: string | SQL): Query<Child[]> => ({
  statement: sql`select uuid, driver_info ->> '$.has_dedicated_power_supply' as supply from ${nodes.table}
    where parent_node = ${parent} order by id`,
  decode: (rows) =>
    rows.map((row) => ({ uuid: String(row.uuid), hasOwnSupply: toBoolean(row.supply) === true })),
});

/** A node, with all that decisions about it depend on. */
export interface World {
  node: Node;
  ports: Port[];
  children: Child[];
  allocation: Allocation | undefined;
  bridges: Bridge[];
  settings: Settings;
}

export const nodeNotFound = (ident: string) => notFound(`Node ${ident} could not be found.`);

/** Takes the node's id, or a subquery that finds it. */
export async function readWorld(db: Database, uuid: string | SQL): Promise<World | undefined> {
  const [node, ports, children, allocation, all] = await db.read(
    nodeByUuid(uuid),
    portsOfNode(uuid),
    childrenOfNode(uuid),
    allocationOfNode(uuid),
    machineBridges(),
  );
  return node && { node, ports, children, allocation, bridges: all, settings: await currentSettings.get(db) };
}
