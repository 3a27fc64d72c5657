/** What inspection has learned of a machine. */
import { notFound } from "../../errors.ts";
import type { Route } from "../../http/route.ts";
import { withoutQuery } from "../conventions/arguments.ts";
import { loadInventory } from "../inspection/blobs.ts";
import { nodeRoute } from "../nodes/access.ts";

export const inventoryRoutes: Route[] = [
  withoutQuery(
    nodeRoute(
      "GET",
      "/inventory",
      "baremetal:node:inventory:get",
      { since: 81 },
      async ({ env }, { node }) => {
        const stored = await loadInventory(env, node.uuid);
        if (!stored) throw notFound(`Node inventory record for node ${node.uuid} could not be found.`);
        return new Response(stored, { headers: { "Content-Type": "application/json" } });
      },
    ),
  ),
];
