import type { Route } from "../../http/route.ts";
import { ok, withArticle } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import type { Argument } from "../conventions/arguments.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { queryTexts } from "../conventions/request.ts";
import { opcodeRoute, route } from "../conventions/route.ts";
import { deleteTags, setTags } from "./opcodes.ts";
import { TAGGABLE, type TagKind } from "./taggable.ts";

function tagRoutes(kind: TagKind, path: string): Route[] {
  const whose = kind === "cluster" ? "the cluster's" : `${withArticle(kind.replace("nodegroup", "group"))}'s`;
  const fixed: Record<string, Argument> = {
    kind: { read: () => kind },
    tags: { read: (call) => queryTexts(call, "tag"), query: { name: "tag", schema: s.texts } },
    name: { read: (call) => call.param("name") || null },
  };
  return [
    {
      ...route("GET", path, async (call) => {
        const target = await TAGGABLE[kind](call, call.param("name"));
        if (!target) throw noSuchResource();
        return target.tags;
      }),
      describe: () => ok(`List ${whose} tags`, s.texts),
    },
    opcodeRoute("PUT", path, setTags, { summary: `Add ${whose} tags`, bodiless: true, fixed }),
    opcodeRoute("DELETE", path, deleteTags, { summary: `Remove ${whose} tags`, bodiless: true, fixed }),
  ];
}

export const taggingRoutes: Route[] = [
  ...tagRoutes("cluster", "/2/tags"),
  ...tagRoutes("instance", "/2/instances/:name/tags"),
  ...tagRoutes("node", "/2/nodes/:name/tags"),
  ...tagRoutes("nodegroup", "/2/groups/:name/tags"),
  ...tagRoutes("network", "/2/networks/:name/tags"),
];
