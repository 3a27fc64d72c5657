/** Moves a node's work on within a draft: starts it, records the end of a step, aborts it, and ends it. */
import { bridgeClock } from "../../bridges/presence.ts";
import { afterFailure, afterSuccess, currentStep, planWork } from "../../work/plan.ts";
import { bridgeOf, requireBridgeOf } from "../conductors/placement.ts";
import type { Draft } from "../nodes/draft.ts";
import { forgetAgent } from "../ramdisk/session.ts";
import { labelOf, stepFor, titleOf } from "./steps/catalogue.ts";
import type { StepResult } from "./steps/step.ts";
import type { NodeStep, NodeWork, WorkKind } from "./stored-work.ts";
import { workflows } from "./workflows.ts";

const MAX_ERROR_LENGTH = 4096;

function showProgress(draft: Draft, work: NodeWork, step: NodeStep | undefined): void {
  const kind = workflows[work.kind].progress;
  if (!kind) return;
  const label = step ? { priority: 0, ...labelOf(step) } : {};
  draft.set(kind === "deploy" ? { deploy_step: label } : { clean_step: label });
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
    draft.set({ last_error: work.failure.message.slice(0, MAX_ERROR_LENGTH) });
    if (!work.aborted) workflow.fail(draft, work.failure.step);
  } else {
    if (draft.can("resume")) draft.fire("resume");
    showProgress(draft, work, undefined);
    const following = workflow.succeed(draft);
    if (following) startWork(draft, following);
  }
  if (!draft.node.work) draft.set({ work_bridge: null });
}

/** Makes the work's current step the node's, with its deadline and the state that goes with it. */
function enter(draft: Draft, work: NodeWork): void {
  const planned = currentStep(work);
  const bridge = bridgeOf(draft.node, draft.bridges);
  // Without a bridge, which was revoked, there is nobody to clean up.
  if (!planned || (!bridge && work.failure)) {
    finish(draft, work);
    return;
  }
  const step = stepFor(planned);
  const deadline = bridge ? bridgeClock(bridge) + step.timeoutSeconds(draft.settings, planned) * 1000 : 0;
  const event = step.waitsOnAgent ? "wait" : "resume";
  if (draft.can(event)) draft.fire(event);
  draft.set({ work: { ...work, deadline }, reservation: step.waitsOnAgent ? null : (bridge?.name ?? null) });
  if (!work.failure) showProgress(draft, work, planned);
}

/** Replaces any running work. Work with no steps, as on fake hardware, ends within the same change. */
export function startWork(draft: Draft, kind: WorkKind, steps = workflows[kind].steps(draft)): void {
  if (draft.node.work_bridge === null)
    draft.set({ work_bridge: requireBridgeOf(draft.node, draft.bridges).uuid });
  forgetAgent(draft);
  enter(draft, { ...planWork(kind, draft.context, steps), deadline: 0 });
}

function failWork(draft: Draft, work: NodeWork, message: string): void {
  enter(draft, afterFailure(work, message, workflows[work.kind].cleanup?.(draft.node, work) ?? []));
}

export function stepFailed(draft: Draft, work: NodeWork, step: NodeStep, cause: string): void {
  draft.note("rackwire.node.step.error", { work: work.id, step: titleOf(step), cause });
  failWork(
    draft,
    work,
    work.failure ? cause : `${workflows[work.kind].noun} failed at ${titleOf(step)}: ${cause}`,
  );
}

export function stepSucceeded(draft: Draft, work: NodeWork, step: NodeStep, result: StepResult): void {
  result.apply?.(draft);
  draft.note("rackwire.node.step.end", { work: work.id, step: titleOf(step) });
  if (work.abortAfterStep && !work.failure) stopByRequest(draft, work, `after ${titleOf(step)}`);
  else enter(draft, afterSuccess(work, result.discovered));
}

function stopByRequest(draft: Draft, work: NodeWork, moment: string): void {
  const message = `${workflows[work.kind].noun} was aborted by request ${moment}.`;
  draft.set({ last_error: message });
  draft.fire("abort");
  failWork(draft, { ...work, aborted: true }, message);
}

/** A step that the agent says must not be interrupted runs to its end first. */
export function abortWork(draft: Draft, work: NodeWork): void {
  const step = currentStep(work);
  if (step && labelOf(step).abortable === false) {
    draft.set({ work: { ...work, abortAfterStep: true } });
    draft.note("rackwire.node.abort_requested", { work: work.id });
  } else stopByRequest(draft, work, step ? `during ${titleOf(step)}` : "at its end");
}
