import { openStream } from "../../bridges/streams.ts";
import { conflict, invalid } from "../../errors.ts";
import { empty, json, type Route } from "../../http/route.ts";
import { requireBridgeOf } from "../conductors/placement.ts";
import { actionArguments, mandatory, withoutQuery } from "../conventions/arguments.ts";
import { boolean } from "../conventions/scalars.ts";
import { nodeRoute } from "../nodes/access.ts";
import { askNode } from "../nodes/object.ts";
import { nodeEntry } from "../notifications.ts";
import { consoleInfo } from "./editing.ts";
import { consoleBmcOf, hasSerialConsole } from "./serial.ts";

const PATH = "/states/console";

const show = withoutQuery(
  nodeRoute("GET", PATH, "baremetal:node:get_console", async (call, { node }) => {
    const streamUrl = `${call.base.replace(/^http/, "ws")}/v1/nodes/${node.uuid}${PATH}/stream`;
    return json({ console_enabled: node.console_enabled, console_info: consoleInfo(node, streamUrl) });
  }),
);

/** Upstream's console has no lock of its own, so whoever may learn its address may use it. */
const stream = nodeRoute(
  "GET",
  `${PATH}/stream`,
  "baremetal:node:get_console",
  async (call, { node, bridges }) => {
    if (!hasSerialConsole(node)) {
      throw invalid(
        `Node ${node.uuid} has no serial console. Set its console_interface to ipmitool-socat, on the ipmi or redfish driver.`,
      );
    }
    if (!node.console_enabled)
      throw conflict(
        `The console of node ${node.uuid} is disabled. Enable it with \`openstack baremetal node console enable\`.`,
      );
    return openStream(call, async () => ({
      bridge: requireBridgeOf({ ...node, work_bridge: null }, bridges),
      kind: "serial-over-lan",
      args: { node: node.uuid, bmc: await consoleBmcOf(call.env, node) },
      entry: nodeEntry("rackwire.node.console", node),
    }));
  },
);

export const consoleRoutes: Route[] = [
  show,
  stream,
  // Upstream's router takes the node last too, and tempest asks that way.
  { ...show, path: `/v1/nodes${PATH}/:node` },
  nodeRoute("PUT", PATH, "baremetal:node:set_console_state", async (call, { node }) => {
    const { enabled } = await actionArguments(call, { enabled: { schema: boolean } });
    await askNode(call, node.uuid, "console", mandatory(enabled, "enabled"));
    return empty(202, { Location: `${call.base}/v1/nodes/${call.param("node")}${PATH}` });
  }),
];
