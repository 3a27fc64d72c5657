/** The lights of the system, its chassis and its drives. */
import type { CommandArgs } from "../../../src/bridges/protocol/commands.ts";
import { INDICATOR_STATES } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import type { RedfishMachine } from "./machine.ts";
import { idOf, storageResources } from "./storage.ts";

const WORDS = { blinking: "Blinking", off: "Off", on: "Lit" };

async function lights(machine: RedfishMachine) {
  const system = await machine.system();
  const all = [
    { component: "system" as const, name: system.document.UUID ?? idOf(system), resource: system },
    ...(await machine.chassis()).map((resource) => ({
      component: "chassis" as const,
      name: resource.document.UUID ?? idOf(resource),
      resource,
    })),
    ...(await storageResources(machine)).flatMap((storage) =>
      storage.drives.map((resource) => ({
        component: "disk" as const,
        name: `${idOf(storage)}:${idOf(resource)}`,
        resource,
      })),
    ),
  ];
  return all.filter(
    ({ resource: { document } }) => document.IndicatorLED || document.LocationIndicatorActive !== undefined,
  );
}

export async function readIndicators(machine: RedfishMachine) {
  return (await lights(machine)).map(({ component, name, resource: { document } }) => {
    const word = document.IndicatorLED || (document.LocationIndicatorActive ? WORDS.on : WORDS.off);
    return {
      component,
      name,
      state: INDICATOR_STATES.find((state) => WORDS[state] === word) ?? ("unknown" as const),
    };
  });
}

export async function setIndicator(
  machine: RedfishMachine,
  wanted: CommandArgs<"indicator.set">,
): Promise<void> {
  const { component, name, state } = wanted;
  const light = (await lights(machine)).find((each) => each.component === component && each.name === name);
  if (!light) {
    const message = `Unknown indicator ${name} for component ${component}. Check the node's list of indicators.`;
    throw new CommandFailure("refused", message);
  }
  // Newer BMCs have only the flag, and choose for themselves how it shows.
  const { IndicatorLED } = light.resource.document;
  await machine.patch(
    light.resource,
    IndicatorLED ? { IndicatorLED: WORDS[state] } : { LocationIndicatorActive: state !== "off" },
  );
}
