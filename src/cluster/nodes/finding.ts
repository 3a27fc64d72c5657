import { sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import { unknownEntity } from "../conventions/errors.ts";
import { byHostName } from "../conventions/record.ts";
import { instances } from "../instances/store.ts";
import { type Node, nodes } from "./store.ts";

/** By its name or uuid. */
export async function findNode(context: Context, name: string): Promise<Node> {
  const node = await context.db.get(byHostName(nodes, name));
  if (!node) throw unknownEntity(`Node '${name}' not known`);
  return node;
}

/** The instances that are on it, mirrored to it, or moving to it. */
export const instancesOf = ({ uuid }: Pick<Node, "uuid">) =>
  instances.all(sql`primary_node = ${uuid} or secondary_node = ${uuid} or target_node = ${uuid}`);
