/** The Worker's way to a node's Durable Object. */
import { type Context, originOf } from "../../context.ts";
import type { Env } from "../../env.ts";
import { type Settled, unwrap } from "../../errors.ts";
import { parseJson } from "../../json.ts";
import { placed } from "../../placement.ts";
import type { ActionInput, ActionName, ActionOutput, ActionRequest } from "./actions.ts";

export const nodeObject = (env: Env, uuid: string) => placed(env, env.NODES, uuid);

/** Waits its turn, and returns once the change is durable. */
export async function askNode<Name extends ActionName>(
  context: Context,
  node: string,
  name: Name,
  input: ActionInput<Name>,
): Promise<ActionOutput<Name>> {
  const request: ActionRequest<Name> = { node, origin: originOf(context), name, input };
  const answer = await nodeObject(context.env, node).act(JSON.stringify(request));
  // The object answers with the output of the action of that name.
  return unwrap(parseJson(answer) as Settled<ActionOutput<Name>>);
}
