import type { Route } from "../../http/route.ts";
import { findRow } from "../conventions/collection.ts";
import { collectionRoutes } from "../conventions/collection-routes.ts";
import { listNodes } from "../nodes/list-routes.ts";
import { chassisCollection, inChassis } from "./rules.ts";

export const chassisRoutes: Route[] = [
  ...collectionRoutes(chassisCollection),
  ...["", "/detail"].map(
    (below): Route => ({
      method: "GET",
      path: `/v1/chassis/:chassis/nodes${below}`,
      policy: "baremetal:node:list",
      async handle(call) {
        const chassis = await findRow(call, chassisCollection, call.param("chassis"));
        return listNodes(call, below !== "", inChassis(chassis));
      },
    }),
  ),
];
