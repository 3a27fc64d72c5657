/** What a driver learns of a machine beyond its power. No hardware type collects these, so a node has none. */
import * as v from "valibot";
import { invalid, notFound } from "../../errors.ts";
import { json, type Route } from "../../http/route.ts";
import { queryArguments, withoutQuery } from "../conventions/arguments.ts";
import { boolean, commaList } from "../conventions/scalars.ts";
import { nodeRoute } from "../nodes/access.ts";

const IDENTITY_SINCE = 114;
const FIRMWARE_FIELDS = [
  "component",
  "initial_version",
  "current_version",
  "last_version_flashed",
  "created_at",
  "updated_at",
];
const IDENTITY_FIELDS = ["vendor", "model", "serial_number"];

export const inventoryRoutes: Route[] = [
  withoutQuery(
    nodeRoute("GET", "/inventory", "baremetal:node:inventory:get", { since: 81 }, async (_call, { node }) => {
      throw notFound(`Node inventory record for node ${node.uuid} could not be found.`);
    }),
  ),
  nodeRoute("GET", "/firmware", "baremetal:node:firmware:get", { since: 86 }, async (call) => {
    const known = v.picklist([
      ...FIRMWARE_FIELDS,
      ...(call.version >= IDENTITY_SINCE ? IDENTITY_FIELDS : []),
    ]);
    const { detail, fields } = queryArguments(call, {
      detail: { schema: boolean },
      fields: { schema: v.pipe(commaList, v.array(known)) },
    });
    if (detail && fields) throw invalid("Can not specify ?detail=True and fields in the same request.");
    return json({ firmware: [] });
  }),
];
