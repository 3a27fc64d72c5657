import type { NodeStep } from "../stored-work.ts";
import { agentSteps } from "./agent.ts";
import { bmcSteps } from "./bmc.ts";
import { bridgeSteps } from "./bridge.ts";
import { localSteps } from "./local.ts";
import type { Step, Steps } from "./step.ts";

const catalogue: Steps<NodeStep["name"]> = { ...bmcSteps, ...bridgeSteps, ...agentSteps, ...localSteps };

export const stepFor = (planned: NodeStep): Step<NodeStep> => catalogue[planned.name];

export const labelOf = (planned: NodeStep) => stepFor(planned).label(planned);

/** As in `deploy.write_image`. */
export function titleOf(planned: NodeStep): string {
  const label = labelOf(planned);
  return `${label.interface}.${label.step}`;
}
