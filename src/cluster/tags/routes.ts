import type { Call, Route } from "../../http/route.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { queryTexts } from "../conventions/request.ts";
import { opcodeRoute, route } from "../conventions/route.ts";
import { deleteTags, setTags } from "./opcodes.ts";
import { TAGGABLE, type TagKind } from "./taggable.ts";

function tagRoutes(kind: TagKind, path: string): Route[] {
  const filling = {
    given: () => ({}),
    fixed: (call: Call) => ({ kind, tags: queryTexts(call, "tag"), name: call.param("name") || null }),
  };
  return [
    route("GET", path, async (call) => {
      const target = await TAGGABLE[kind](call, call.param("name"));
      if (!target) throw noSuchResource();
      return target.tags;
    }),
    opcodeRoute("PUT", path, setTags, filling),
    opcodeRoute("DELETE", path, deleteTags, filling),
  ];
}

export const taggingRoutes: Route[] = [
  ...tagRoutes("cluster", "/2/tags"),
  ...tagRoutes("instance", "/2/instances/:name/tags"),
  ...tagRoutes("node", "/2/nodes/:name/tags"),
  ...tagRoutes("nodegroup", "/2/groups/:name/tags"),
  ...tagRoutes("network", "/2/networks/:name/tags"),
];
