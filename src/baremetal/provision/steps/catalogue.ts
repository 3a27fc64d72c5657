import { biosSteps } from "../../bios/steps.ts";
import { mediaSteps } from "../../boot/media-steps.ts";
import { bootSteps } from "../../boot/steps.ts";
import { firmwareSteps } from "../../firmware/steps.ts";
import { inspectSteps } from "../../inspection/steps.ts";
import { managementSteps } from "../../management/steps.ts";
import { networkSteps } from "../../networking/steps.ts";
import { raidSteps } from "../../raid/steps.ts";
import { agentRaidSteps } from "../../ramdisk/raid-steps.ts";
import { vendorSteps } from "../../vendor/steps.ts";
import type { NodeStep } from "../stored-work.ts";
import { agentSteps } from "./agent.ts";
import { agentExitSteps } from "./agent-exit.ts";
import { bmcSteps } from "./bmc.ts";
import { localSteps } from "./local.ts";
import { relativeSteps } from "./relatives.ts";
import { runbookSteps } from "./runbook.ts";
import type { Step, Steps } from "./step.ts";

export const catalogue: Steps<NodeStep["name"]> = {
  ...bmcSteps,
  ...agentSteps,
  ...agentExitSteps,
  ...agentRaidSteps,
  ...relativeSteps,
  ...runbookSteps,
  ...localSteps,
  ...biosSteps,
  ...bootSteps,
  ...firmwareSteps,
  ...inspectSteps,
  ...managementSteps,
  ...mediaSteps,
  ...networkSteps,
  ...raidSteps,
  ...vendorSteps,
};

export const stepFor = (planned: NodeStep): Step<NodeStep> => catalogue[planned.name];

export const labelOf = (planned: NodeStep) => stepFor(planned).label(planned);

/** As in `deploy.write_image`. */
export function titleOf(planned: NodeStep): string {
  const label = labelOf(planned);
  return `${label.interface}.${label.step}`;
}
