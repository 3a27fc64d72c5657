import * as v from "valibot";
import { parseInput, readJson } from "../../http/body.ts";
import { empty, json, type Route } from "../../http/route.ts";
import { withoutQuery } from "../conventions/arguments.ts";
import { object } from "../conventions/scalars.ts";
import { findDriver } from "../drivers/live.ts";
import { nodeRoute } from "../nodes/access.ts";
import { askNode } from "../nodes/object.ts";
import { logicalDiskProperties } from "./config-schema.ts";

const SINCE = { since: 12, earlier: 406 } as const;

export const raidRoutes: Route[] = [
  withoutQuery(
    nodeRoute("PUT", "/states/raid", "baremetal:node:set_raid_state", SINCE, async (call, { node }) => {
      await askNode(
        call,
        node.uuid,
        "raid",
        parseInput(object, (await readJson(call.request)) ?? {}, "request body"),
      );
      return empty(204);
    }),
  ),
  withoutQuery({
    ...SINCE,
    method: "GET",
    path: "/v1/drivers/:driver/raid/logical_disk_properties",
    policy: "baremetal:driver:get_raid_logical_disk_properties",
    async handle(call) {
      await findDriver(call.db, call.param("driver"));
      const properties = Object.entries(logicalDiskProperties);
      return json(Object.fromEntries(properties.map(([key, schema]) => [key, v.getDescription(schema)])));
    },
  }),
];
