import { parseInput, readJson } from "../../http/body.ts";
import { type Call, empty, json, type Route } from "../../http/route.ts";
import { withoutQuery } from "../conventions/arguments.ts";
import { type Found, nodeRoute } from "../nodes/access.ts";
import { askNode } from "../nodes/object.ts";
import type { TraitChange } from "./editing.ts";
import { addedTrait, traitList } from "./requests.ts";

const since = 37;
const SET = "baremetal:node:traits:set";
const DELETE = "baremetal:node:traits:delete";

async function apply(call: Call, { node }: Found, change: TraitChange, headers = {}): Promise<Response> {
  await askNode(call, node.uuid, "traits", change);
  return empty(204, headers);
}

export const traitRoutes: Route[] = [
  nodeRoute(
    "GET",
    "/traits",
    "baremetal:node:traits:list",
    { since, earlier: 406 },
    async (_call, { node }) => json({ traits: node.traits }),
  ),
  nodeRoute("PUT", "/traits", SET, { since, earlier: 405 }, async (call, found) => {
    return apply(call, found, {
      replace: parseInput(traitList, await readJson(call.request), "request body").traits,
    });
  }),
  nodeRoute("DELETE", "/traits", DELETE, { since }, (call, found) => apply(call, found, { replace: [] })),

  nodeRoute("PUT", "/traits/:trait", SET, { since, earlier: 405 }, async (call, found) => {
    const add = await addedTrait(call);
    return apply(
      call,
      found,
      { add },
      { Location: `${call.base}/v1/nodes/${call.param("node")}/traits/${add}` },
    );
  }),
  nodeRoute("DELETE", "/traits/:trait", DELETE, { since }, (call, found) =>
    apply(call, found, { remove: call.param("trait") }),
  ),
].map(withoutQuery);
