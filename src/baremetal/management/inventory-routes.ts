/** What inspection learns of a machine. No hardware type collects it, so a node has none. */
import { notFound } from "../../errors.ts";
import type { Route } from "../../http/route.ts";
import { withoutQuery } from "../conventions/arguments.ts";
import { nodeRoute } from "../nodes/access.ts";

export const inventoryRoutes: Route[] = [
  withoutQuery(
    nodeRoute("GET", "/inventory", "baremetal:node:inventory:get", { since: 81 }, async (_call, { node }) => {
      throw notFound(`Node inventory record for node ${node.uuid} could not be found.`);
    }),
  ),
];
