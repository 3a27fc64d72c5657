import { type Call, json, type Route } from "../../http/route.ts";
import { queryArguments } from "../conventions/arguments.ts";
import { collectionRoutes } from "../conventions/collection-routes.ts";
import { links } from "../conventions/view.ts";
import { nodeRoute } from "../nodes/access.ts";
import { connectorCollection, targetCollection, VOLUMES_SINCE } from "./rules.ts";

async function index(call: Call, path: string): Promise<Response> {
  queryArguments(call, {});
  const below = (name: string) => links(call.base, `${path}/${name}`);
  return json({ links: below(""), connectors: below("connectors"), targets: below("targets") });
}

export const volumeRoutes: Route[] = [
  {
    method: "GET",
    path: "/v1/volume",
    since: VOLUMES_SINCE,
    policy: "baremetal:volume:get",
    handle: (call: Call) => index(call, "volume"),
  },
  {
    ...nodeRoute("GET", "/volume", "baremetal:volume:get", (call) =>
      index(call, `nodes/${call.param("node")}/volume`),
    ),
    since: VOLUMES_SINCE,
  },
  ...collectionRoutes(connectorCollection),
  ...collectionRoutes(targetCollection),
];
