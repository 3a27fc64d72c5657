/** A patch of an idle node starts no work, so it needs the node's object only to take turns with a rival. */
import type { Context } from "../../context.ts";
import { tryToCommit } from "../../db/change.ts";
import { planNode } from "./draft.ts";
import { type PatchRequest, patchNode } from "./editing.ts";
import { askNode } from "./object.ts";
import type { Node } from "./store.ts";
import type { World } from "./world.ts";

/** These rely on the node's having no VIF, which only its lock holds in place. */
const REWIRING = /^\/(driver|network_interface)$/;

export async function commitPatch(context: Context, world: World, request: PatchRequest): Promise<Node> {
  if (!world.node.work && !request.patch.some(({ path }) => REWIRING.test(path))) {
    const plan = await planNode(context, world, (draft) => patchNode(draft, request));
    if (await tryToCommit(context, plan)) {
      const { draft } = plan.result;
      for (const task of draft.afterwards) context.defer(task());
      return draft.node;
    }
  }
  return (await askNode(context, world.node.uuid, "patch", request)).node;
}
