/** The kinds of work that run named steps: cleaning, deployment and servicing. */
import { usesAgent } from "../boot/deploy-implementations.ts";
import type { Draft } from "../nodes/draft.ts";
import type { World } from "../nodes/world.ts";
import {
  bootInstance,
  bootsAgent,
  hasTouched,
  isStranded,
  leaveRamdisk,
  shutDown,
  stopCommands,
  switchToInstance,
  when,
} from "./sequences.ts";
import { planSteps } from "./step-plan.ts";
import { cleansByRunbook } from "./steps/runbook.ts";
import type { NodeStep, NodeWork } from "./stored-work.ts";
import { plainly, type Workflow } from "./workflow.ts";

/** The first release did not tag the agent's steps. */
const isNamed = (step: NodeStep | undefined) => step?.of !== undefined || step?.name === "agent-step";

/** Cutting the power during a firmware update or a secure erase can ruin the hardware. */
const mustStayOn = (work: NodeWork) => isNamed(work.steps[work.at]) && !work.aborted;

/** A step that failed may have left the machine half changed, so an operator has to look first. */
function putInMaintenance(draft: Draft, fault: string): void {
  draft.set({
    maintenance: true,
    fault,
    maintenance_reason: draft.node.maintenance_reason ?? draft.node.last_error,
  });
}

export const cleansAutomatically = ({ node, settings }: World): boolean =>
  node.automated_clean ?? settings.automated_clean;

export const deployment: Workflow = {
  ...plainly,
  noun: "Deployment",
  history: "deployment",
  progress: "deploy",
  cleanup: (world, work) => shutDown(world, work, "provisioning"),
};

export const automatedCleaning: Workflow = {
  noun: "Cleaning",
  history: "automated_cleaning",
  progress: "clean",
  steps(world) {
    if (!cleansAutomatically(world)) return [];
    return cleansByRunbook(world) ? [{ name: "load-runbook" }] : planSteps(world, "clean");
  },
  cleanup(world, work) {
    if (!bootsAgent(work)) return stopCommands(world, work);
    return mustStayOn(work)
      ? [...stopCommands(world, work), ...leaveRamdisk(world, "cleaning")]
      : shutDown(world, work, "cleaning");
  },
  succeed: (draft) => void draft.fire(draft.node.retired ? "manage" : "done"),
  fail(draft, failedStep) {
    if (isNamed(failedStep)) putInMaintenance(draft, "clean failure");
    draft.fire("fail");
  },
};

export const manualCleaning: Workflow = {
  ...automatedCleaning,
  noun: "Manual cleaning",
  history: "manual_cleaning",
  steps: undefined,
  succeed: (draft) => void draft.fire("manage"),
};

function afterServicing(world: World, work: NodeWork): NodeStep[] {
  const stop = stopCommands(world, work);
  if (!isStranded(world) && !(bootsAgent(work) && hasTouched(work))) {
    // The instance still runs, but its next boot must find it.
    return [...stop, ...when(bootsAgent(work), ...switchToInstance(world, "servicing"))];
  }
  const rest = mustStayOn(work) ? leaveRamdisk(world, "servicing") : bootInstance(world, "servicing");
  return [{ name: "mark-stranded", stranded: true }, ...stop, ...rest];
}

export const servicing: Workflow = {
  ...plainly,
  noun: "Servicing",
  history: "servicing",
  progress: "service",
  cleanup: afterServicing,
  fail(draft, failedStep) {
    if (isNamed(failedStep) || !usesAgent(draft.node)) putInMaintenance(draft, "service failure");
    draft.fire("fail");
  },
  // The instance is still there, so the node goes on from `service failed` to `active`.
  aborted: (draft) => draft.fire("abort"),
};

/** Follows the abort of a servicing that failed. The node is `active` already. */
export const restoration: Workflow = {
  noun: "Booting the instance after servicing",
  history: "servicing",
  steps: (world) => bootInstance(world, "servicing"),
  cleanup: stopCommands,
  succeed: () => undefined,
  fail: (draft) => putInMaintenance(draft, "service failure"),
};
