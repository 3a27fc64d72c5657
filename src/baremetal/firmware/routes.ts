import * as v from "valibot";
import { json, type Route } from "../../http/route.ts";
import { queryArguments } from "../conventions/arguments.ts";
import { boolean, commaList } from "../conventions/scalars.ts";
import { refuseFieldsWithDetail, select, show, timestamp } from "../conventions/view.ts";
import { nodeRoute } from "../nodes/access.ts";
import { componentsOfNode, firmwareComponents } from "./store.ts";

export const firmwareRoutes: Route[] = [
  nodeRoute("GET", "/firmware", "baremetal:node:firmware:get", { since: 86 }, async (call, { node }) => {
    const all = select(firmwareComponents, call.version, "all");
    const { detail, fields } = queryArguments(call, {
      detail: { schema: boolean },
      fields: { schema: v.pipe(commaList, v.array(v.picklist(all.map(([name]) => name)))) },
    });
    refuseFieldsWithDetail(detail, fields);
    const selection = fields ? select(firmwareComponents, call.version, fields) : all;
    const firmware = (await call.db.get(componentsOfNode(node.uuid))).map((row) => ({
      created_at: timestamp(row.created_at),
      updated_at: timestamp(row.updated_at),
      ...show(row, selection, call.base, ""),
      // A component has no URL of its own.
      links: undefined,
    }));
    return json({ firmware });
  }),
];
