/** Moves a node's work on within a draft: starts it, records the end of a step, aborts it, and ends it. */

import { bridgeClock } from "../../bridges/presence.ts";
import { ApiError } from "../../errors.ts";
import { afterFailure, afterSuccess, currentStep, planWork } from "../../work/plan.ts";
import { bridgeOf, requireBridgeOf } from "../conductors/placement.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";
import { forgetAgent } from "../ramdisk/session.ts";
import { labelOf, stepFor, titleOf } from "./steps/catalogue.ts";
import type { StepResult } from "./steps/step.ts";
import type { NodeStep, NodeWork, WorkKind } from "./stored-work.ts";
import { workflows } from "./workflows.ts";

function showProgress(draft: Draft, work: NodeWork, step: NodeStep | undefined): void {
  const kind = workflows[work.kind].progress;
  if (!kind) return;
  const label = step ? { priority: 0, ...labelOf(step) } : {};
  draft.set({ [`${kind}_step`]: label });
  draft.setInternalInfo({
    [`${kind}_steps`]: step && work.steps.map(labelOf),
    [`${kind}_step_index`]: step && work.at,
  });
}

function finish(draft: Draft, work: NodeWork): void {
  const workflow = workflows[work.kind];
  forgetAgent(draft);
  draft.set({ work: null, reservation: null });
  if (work.failure) {
    // The step that failed stays on show.
    draft.recordError(workflow.history, work.failure.message);
    if (!work.aborted) workflow.fail(draft, work.failure.step);
  } else {
    if (draft.can("resume")) draft.fire("resume");
    showProgress(draft, work, undefined);
    if (workflow.progress)
      draft.record(`${workflow.history}_end`, `${workflow.noun} completed successfully.`);
    const following = workflow.succeed(draft);
    if (following) startWork(draft, following);
  }
  if (!draft.node.work) draft.set({ work_bridge: null });
}

function pastInstantSteps(draft: Draft, work: NodeWork): NodeWork {
  let at = work.at;
  for (const planned of work.steps.slice(at)) {
    const { instantly } = stepFor(planned);
    if (!instantly) break;
    instantly(draft, planned);
    at++;
  }
  return { ...work, at };
}

/** Makes the work's current step the node's, with its deadline and the state that goes with it. */
function enter(draft: Draft, reached: NodeWork): void {
  const work = pastInstantSteps(draft, reached);
  const planned = currentStep(work);
  const bridge = bridgeOf(draft.node, draft.bridges);
  // Without a bridge, which was revoked, there is nobody to clean up.
  if (!planned || (!bridge && work.failure)) {
    finish(draft, work);
    return;
  }
  const step = stepFor(planned);
  const deadline = bridge ? bridgeClock(bridge) + step.timeoutSeconds(draft.settings, planned) * 1000 : 0;
  const event = step.enters ?? "resume";
  if (draft.can(event)) draft.fire(event);
  draft.set({ work: { ...work, deadline }, reservation: step.enters ? null : (bridge?.name ?? null) });
  if (!work.failure) showProgress(draft, work, planned);
}

/** Replaces any running work. Work with no steps, as on fake hardware, ends within the same change. */
export function startWork(
  draft: Draft,
  kind: WorkKind,
  steps = workflows[kind].steps(draft),
  more: Partial<NodeWork> = {},
): void {
  if (draft.node.work_bridge === null)
    draft.set({ work_bridge: requireBridgeOf(draft.node, draft.bridges).uuid });
  forgetAgent(draft);
  const { progress, history, noun } = workflows[kind];
  if (progress)
    draft.record(
      `${history}_start`,
      `${noun} started, with the steps: ${steps.map(titleOf).join(", ") || "none"}.`,
    );
  draft.set({ last_error: null });
  enter(draft, { ...planWork(kind, draft.context, steps), ...more, deadline: 0 });
}

/**
 * For what is accepted with 202 and run later, in any state that has no work. A failure is told in
 * `last_error`, as "Failed to `operation`: ...".
 */
export function startOperation(draft: Draft, operation: string, steps: NodeStep[]): void {
  if (draft.node.work) throw nodeLocked(draft);
  startWork(draft, "operation", steps, { operation });
}

/** For work whose steps a user chose. As upstream does, it accepts wrong ones, and fails the work over them. */
export function startChosenWork(draft: Draft, kind: WorkKind, plan: () => NodeStep[]): void {
  let steps: NodeStep[];
  try {
    steps = plan();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const { history, noun, fail } = workflows[kind];
    draft.set({ work: null, work_bridge: null });
    draft.recordError(history, `${noun} failed: ${error.message}`);
    fail(draft);
    return;
  }
  startWork(draft, kind, steps);
}

/** Leaves the current step unfinished, and goes on with these in place of it and all that follow. */
export function replanWork(draft: Draft, work: NodeWork, steps: NodeStep[]): void {
  enter(draft, afterSuccess({ ...work, steps: work.steps.slice(0, work.at + 1) }, steps));
}

/** Goes on past the `hold` step. */
export function releaseWork(draft: Draft, work: NodeWork): void {
  draft.fire("unhold");
  enter(draft, afterSuccess(work));
}

function failWork(draft: Draft, work: NodeWork, message: string): void {
  enter(draft, afterFailure(work, message, workflows[work.kind].cleanup?.(draft, work) ?? []));
}

export function stepFailed(draft: Draft, work: NodeWork, step: NodeStep, cause: string): void {
  draft.note("rackwire.node.step.error", { work: work.id, step: titleOf(step), cause });
  // The state machine has no way from a hold to a failure.
  if (draft.can("unhold")) draft.fire("unhold");
  const what = work.operation
    ? `Failed to ${work.operation}`
    : `${workflows[work.kind].noun} failed at ${titleOf(step)}`;
  failWork(draft, work, work.failure ? cause : `${what}: ${cause}`);
}

export async function stepSucceeded(
  draft: Draft,
  work: NodeWork,
  step: NodeStep,
  result: StepResult,
): Promise<void> {
  const undo = draft.mark();
  try {
    await result.apply?.(draft);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    undo();
    return stepFailed(draft, work, step, error.message);
  }
  draft.note("rackwire.node.step.end", { work: work.id, step: titleOf(step) });
  if (work.abortAfterStep && !work.failure) stopByRequest(draft, work, `after ${titleOf(step)}`);
  else enter(draft, afterSuccess({ ...work, ...result.learned }, result.discovered));
}

function stopByRequest(draft: Draft, work: NodeWork, moment: string): void {
  const message = `${workflows[work.kind].noun} was aborted by request ${moment}.`;
  draft.set({ last_error: message });
  draft.fire("abort");
  workflows[work.kind].aborted?.(draft);
  failWork(draft, { ...work, aborted: true }, message);
}

/** A step that the agent says must not be interrupted runs to its end first. */
export function abortWork(draft: Draft, work: NodeWork): void {
  const step = currentStep(work);
  if (step && labelOf(step).abortable === false) {
    draft.set({ work: { ...work, abortAfterStep: true } });
    const kind = workflows[work.kind].progress;
    if (kind) draft.set({ [`${kind}_step`]: { ...draft.node[`${kind}_step`], abort_after: true } });
    draft.note("rackwire.node.abort_requested", { work: work.id });
  } else stopByRequest(draft, work, step ? `during ${titleOf(step)}` : "at its end");
}
