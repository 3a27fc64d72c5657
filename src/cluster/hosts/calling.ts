/** How a job reaches a node's host. */
import { eq, sql } from "drizzle-orm";
import type { CommandArgs, CommandResult, HostCommandName } from "../../bridges/protocol/commands.ts";
import { type Bridge, bridges } from "../../bridges/store.ts";
import { type Delivery, sendCommand } from "../../bridges/tunnel.ts";
import type { Context } from "../../context.ts";
import { execFailed, refused, wrongState } from "../conventions/errors.ts";
import { type Node, nodeByUuid, nodes } from "../nodes/store.ts";

export type HostArgs<Name extends HostCommandName> = Omit<CommandArgs<Name>, "host">;

export interface Line {
  node: Node;
  /** Undefined if it was revoked. */
  bridge: Bridge | undefined;
}

export async function lineTo({ db }: Context, uuid: string): Promise<Line> {
  const ofNode = sql`(select bridge from ${nodes.table} where uuid = ${uuid})`;
  const [node, bridge] = await db.read(nodeByUuid(uuid), bridges.one(eq(bridges.table.uuid, ofNode)));
  if (!node) throw execFailed(`Node ${uuid} is no longer in the cluster`);
  return { node, bridge };
}

export const cannotContact = (node: Node) =>
  refused("environment_error", `Can't contact node ${node.name}: its bridge is not connected`);

/** For a plan. A step waits for a host that is away, so work should not begin on one. */
export async function requireReachable(context: Context, uuid: string): Promise<Node> {
  const { node, bridge } = await lineTo(context, uuid);
  if (node.offline) throw wrongState(`Can't use offline node ${node.name}`);
  if (!bridge?.connected) throw cannotContact(node);
  return node;
}

export interface Order {
  id: string;
  /** What `commands.cancel` ends it by. */
  subject: string;
  waitMs: number;
}

export function sendToHost<Name extends HostCommandName>(
  context: Context,
  node: Node,
  { id, subject, waitMs }: Order,
  name: Name,
  args: HostArgs<Name>,
): Promise<Delivery<CommandResult<Name>>> {
  // The compiler cannot see that this puts back just what `HostArgs` left out.
  const whole = { ...args, host: node.name } as CommandArgs<Name>;
  return sendCommand(context, { bridge: node.bridge, node: subject, id, waitMs }, name, whole);
}
