/** Indicators. Only fake hardware has any: upstream's two, which are always on and cannot be set. */
import { invalid } from "../../errors.ts";
import { type Call, json, type Route } from "../../http/route.ts";
import { actionArguments, anyText, mandatory, withoutQuery } from "../conventions/arguments.ts";
import { links } from "../conventions/view.ts";
import { unsupportedInterface } from "../drivers/hardware-types.ts";
import { type Found, nodeRoute } from "../nodes/access.ts";
import type { Node } from "../nodes/store.ts";

const PATH = "/management/indicators";
const GET = "baremetal:node:get_indicator_state";

const FAKE_INDICATORS = [
  { name: "led-0@chassis", component: "chassis", readonly: true, states: ["off", "on"] },
  { name: "led@system", component: "system", readonly: false, states: ["blinking", "off", "on"] },
];

function indicatorsOf(node: Node, operation: string) {
  if (node.management_interface !== "fake") throw unsupportedInterface(node.driver, operation);
  return FAKE_INDICATORS;
}

/** As `indicator@component`, in whichever of the two forms the path has it. */
function indicatorName(call: Call): string {
  const [indicator, component] = [call.param("indicator"), call.param("component")];
  if (!component && !indicator.includes("@")) throw invalid(`Malformed indicator name "${indicator}"`);
  return component ? `${indicator}@${component}` : indicator;
}

async function getState(call: Call, { node }: Found): Promise<Response> {
  const name = indicatorName(call);
  if (!indicatorsOf(node, "get_indicator_state").some((each) => each.name === name)) {
    throw invalid(`Invalid indicator ${name} specified.`);
  }
  return json({ state: "on" });
}

async function setState(call: Call, { node }: Found): Promise<Response> {
  mandatory((await actionArguments(call, { state: anyText })).state, "state");
  indicatorName(call);
  throw unsupportedInterface(node.driver, "set_indicator_state");
}

export const indicatorRoutes: Route[] = [
  nodeRoute("GET", PATH, GET, async (call, { node }) => {
    const linksOf = (name: string) => links(call.base, `nodes/${call.param("node")}${PATH}/${name}`);
    const indicators = indicatorsOf(node, "get_supported_indicators");
    return json({ indicators: indicators.map((each) => ({ ...each, links: linksOf(each.name) })) });
  }),
  ...[`${PATH}/:indicator`, `${PATH}/:component/:indicator`].flatMap((path) => [
    withoutQuery(nodeRoute("GET", path, GET, getState)),
    nodeRoute("PUT", path, "baremetal:node:set_indicator_state", setState),
  ]),
];
