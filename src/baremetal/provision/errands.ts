/** What a node does for its parent or its child. It is work of its own, under its own lock and on its own bridge. */
import { invalid } from "../../errors.ts";
import { isJsonObject } from "../../json.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";
import type { PowerState } from "../nodes/store.ts";
import { type ChosenStep, titleOfChosen } from "./chosen-steps.ts";
import { sealChosen } from "./given-arguments.ts";
import { setPower } from "./power.ts";
import { startOperation } from "./progress.ts";
import { planForParent } from "./step-plan.ts";
import type { NodeWork, StepKind } from "./stored-work.ts";

export type Task = { state: PowerState } | { kind: StepKind; step: ChosenStep };
export type Errand = NonNullable<NodeWork["errand"]> & { task: Task };

async function start(draft: Draft, { task, ...errand }: Errand): Promise<void> {
  if ("state" in task) return setPower(draft, { target: task.state }, { errand });
  const { env } = draft.context;
  await validateInterface(env, draft, "power");
  const { steps, listed } = planForParent(draft, task.kind, task.step);
  const chosen = await sealChosen({ env, node: draft.node }, [task.step]);
  const operation = `run ${titleOfChosen(task.step)} for the parent node`;
  startOperation(draft, operation, steps, { errand, listed, chosen });
}

/** Asked again and again with the same id, it starts the errand once. True when it is done; throws if it failed. */
export async function runErrand(draft: Draft, errand: Errand): Promise<boolean> {
  const { work, driver_internal_info, power_state, target_power_state, parent_node } = draft.node;
  const last = driver_internal_info.last_errand;
  if (isJsonObject(last) && last.id === errand.id) {
    if (last.error) throw invalid(String(last.error));
    return true;
  }
  if ("state" in errand.task && errand.task.state === power_state && work?.kind !== "power") return true;
  // A parent that is going off waits for this very child.
  const isCrossing = errand.from !== parent_node && target_power_state === "power off";
  // A sibling's errand or a power change is soon over.
  if ((work?.errand || work?.kind === "power") && !isCrossing) return false;
  if (work) throw nodeLocked(draft);
  await start(draft, errand);
  return draft.node.work === null;
}
