import { invalid, notFound } from "../../errors.ts";
import { type Call, json, type Route } from "../../http/route.ts";
import { queryArguments } from "../conventions/arguments.ts";
import { boolean, commaList } from "../conventions/scalars.ts";
import { refuseFieldsWithDetail, select, show, timestamp } from "../conventions/view.ts";
import { nodeRoute } from "../nodes/access.ts";
import { type BiosSetting, biosSettings, settingsOfNode } from "./store.ts";

const SINCE = { since: 40 };
const POLICY = "baremetal:node:bios:get";
const REGISTRY_SINCE = 74;

function viewer(call: Call, node: string, wanted: string[] | "summary" | "all") {
  const selection = select(biosSettings, call.version, wanted);
  return (setting: BiosSetting) => ({
    created_at: timestamp(setting.created_at),
    updated_at: timestamp(setting.updated_at),
    ...show(setting, selection, call.base, `nodes/${node}/bios/${encodeURIComponent(setting.name)}`),
  });
}

export const biosRoutes: Route[] = [
  nodeRoute("GET", "/bios", POLICY, SINCE, async (call, { node }) => {
    const known = { detail: { schema: boolean }, fields: { schema: commaList } };
    const { detail, fields } = queryArguments(call, known);
    if ((detail !== undefined || fields) && call.version < REGISTRY_SINCE) {
      throw invalid(`The query parameters detail and fields need API version 1.${REGISTRY_SINCE}.`);
    }
    refuseFieldsWithDetail(detail, fields);
    const view = viewer(call, call.param("node"), fields ?? (detail ? "all" : "summary"));
    return json({ bios: (await call.db.get(settingsOfNode(node.uuid))).map(view) });
  }),
  nodeRoute("GET", "/bios/:setting", POLICY, SINCE, async (call, { node }) => {
    queryArguments(call, {});
    const name = call.param("setting");
    const [setting] = await call.db.get(settingsOfNode(node.uuid, name));
    if (!setting) throw notFound(`Node ${node.uuid} doesn't have a BIOS setting ${name}.`);
    return json({ [name]: viewer(call, node.uuid, "all")(setting) });
  }),
];
