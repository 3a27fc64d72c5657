import { empty, json, type Route } from "../../http/route.ts";
import { actionArguments, mandatory, withoutQuery } from "../conventions/arguments.ts";
import { boolean } from "../conventions/scalars.ts";
import { nodeRoute } from "../nodes/access.ts";
import { askNode } from "../nodes/object.ts";
import { consoleInfo } from "./editing.ts";

const PATH = "/states/console";

const show = withoutQuery(
  nodeRoute("GET", PATH, "baremetal:node:get_console", async (_call, { node }) =>
    json({ console_enabled: node.console_enabled, console_info: consoleInfo(node) }),
  ),
);

export const consoleRoutes: Route[] = [
  show,
  // Upstream's router takes the node last too, and tempest asks that way.
  { ...show, path: `/v1/nodes${PATH}/:node` },
  nodeRoute("PUT", PATH, "baremetal:node:set_console_state", async (call, { node }) => {
    const { enabled } = await actionArguments(call, { enabled: { schema: boolean } });
    await askNode(call, node.uuid, "console", mandatory(enabled, "enabled"));
    return empty(202, { Location: `${call.base}/v1/nodes/${call.param("node")}${PATH}` });
  }),
];
