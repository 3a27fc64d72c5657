import { type Bridge, bridges } from "../../bridges/store.ts";
import type { Database } from "../../db/database.ts";
import { notFound } from "../../errors.ts";
import type { Settings } from "../../settings/definition.ts";
import { currentSettings } from "../../settings/store.ts";
import { type Allocation, allocationOfNode } from "../allocations/store.ts";
import { type Port, portsOfNode } from "../ports/store.ts";
import { type Node, nodeByUuid } from "./store.ts";

/** A node, with all that decisions about it depend on. */
export interface World {
  node: Node;
  ports: Port[];
  allocation: Allocation | undefined;
  bridges: Bridge[];
  settings: Settings;
}

export const nodeNotFound = (ident: string) => notFound(`Node ${ident} could not be found.`);

export async function readWorld(db: Database, uuid: string): Promise<World | undefined> {
  const [node, ports, allocation, all] = await db.read(
    nodeByUuid(uuid),
    portsOfNode(uuid),
    allocationOfNode(uuid),
    bridges.all(),
  );
  return node && { node, ports, allocation, bridges: all, settings: await currentSettings.get(db) };
}
