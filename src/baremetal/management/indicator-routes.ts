/** Indicators. Fake hardware has upstream's two, which are always on and cannot be set. */

import * as v from "valibot";
import { INDICATOR_STATES } from "../../bridges/protocol/commands.ts";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { type Call, empty, json, type Route } from "../../http/route.ts";
import { actionArguments, anyText, mandatory, withoutQuery } from "../conventions/arguments.ts";
import { links } from "../conventions/view.ts";
import { bmcOf } from "../drivers/bmc-access.ts";
import { plainInterface, unsupportedInterface } from "../drivers/hardware-types.ts";
import { type Found, nodeRoute } from "../nodes/access.ts";
import { requireUnreserved } from "../nodes/draft.ts";
import { askBmc, logChange } from "./asking.ts";

const PATH = "/management/indicators";
const GET = "baremetal:node:get_indicator_state";

const FAKE_INDICATORS = [
  { name: "led-0@chassis", component: "chassis", readonly: true, states: ["off", "on"], state: "on" },
  { name: "led@system", component: "system", readonly: false, states: INDICATOR_STATES, state: "on" },
];

async function indicatorsOf(call: Call, found: Found, operation: string) {
  const { node } = found;
  if (node.management_interface === "fake") return FAKE_INDICATORS;
  if (plainInterface(node.management_interface) !== "redfish")
    throw unsupportedInterface(node.driver, operation);
  const { indicators } = await askBmc(call, found, "indicators.get", { bmc: await bmcOf(call.env, node) });
  return indicators.map(({ name, component, state }) => ({
    name: `${name}@${component}`,
    component,
    readonly: false,
    states: INDICATOR_STATES,
    state,
  }));
}

/** As `indicator@component`, in whichever of the two forms the path has it. */
function indicatorName(call: Call): string {
  const [indicator, component] = [call.param("indicator"), call.param("component")];
  if (!component && !indicator.includes("@")) throw invalid(`Malformed indicator name "${indicator}"`);
  return component ? `${indicator}@${component}` : indicator;
}

async function getState(call: Call, found: Found): Promise<Response> {
  const name = indicatorName(call);
  const indicator = (await indicatorsOf(call, found, "get_indicator_state")).find(
    (each) => each.name === name,
  );
  if (!indicator) throw invalid(`Invalid indicator ${name} specified.`);
  return json({ state: indicator.state });
}

async function setState(call: Call, found: Found): Promise<Response> {
  const { node } = found;
  const given = mandatory((await actionArguments(call, { state: anyText })).state, "state");
  const whole = indicatorName(call);
  if (plainInterface(node.management_interface) !== "redfish")
    throw unsupportedInterface(node.driver, "set_indicator_state");
  const at = whole.lastIndexOf("@");
  const wanted = {
    name: whole.slice(0, at),
    component: parseInput(v.picklist(["system", "chassis", "disk"]), whole.slice(at + 1), "component"),
    state: parseInput(v.picklist(INDICATOR_STATES), given, "state"),
  };
  requireUnreserved(found);
  await askBmc(call, found, "indicator.set", { bmc: await bmcOf(call.env, node), ...wanted });
  await logChange(call, found, "indicator_set", { indicator: whole, state: wanted.state });
  return empty(204);
}

export const indicatorRoutes: Route[] = [
  nodeRoute("GET", PATH, GET, async (call, found) => {
    const linksOf = (name: string) =>
      links(
        call.base,
        `nodes/${call.param("node")}${PATH}/${encodeURI(name).replace(/[/?#]/g, encodeURIComponent)}`,
      );
    const indicators = await indicatorsOf(call, found, "get_supported_indicators");
    return json({
      indicators: indicators.map(({ state, ...each }) => ({ ...each, links: linksOf(each.name) })),
    });
  }),
  ...[`${PATH}/:indicator`, `${PATH}/:component/:indicator`].flatMap((path) => [
    withoutQuery(nodeRoute("GET", path, GET, getState)),
    nodeRoute("PUT", path, "baremetal:node:set_indicator_state", setState),
  ]),
];
