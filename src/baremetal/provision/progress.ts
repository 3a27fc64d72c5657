/** Moves a node's work on within a draft: starts it, records the end of a step, and ends it. */

import { bridgeClock } from "../../bridges/presence.ts";
import { ApiError } from "../../errors.ts";
import { observe } from "../../metrics/recording.ts";
import { afterFailure, afterSuccess, currentStep, planWork } from "../../work/plan.ts";
import { bridgeOf, requireBridgeOf } from "../conductors/placement.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";
import { nodeObject } from "../nodes/object.ts";
import { forgetAgent, mayIdleInAgent } from "../ramdisk/session.ts";
import { isErasure, noteErasure } from "./erasure.ts";
import { listedTitles, placeOf, showProgress } from "./shown-progress.ts";
import { stepFor, titleOf } from "./steps/catalogue.ts";
import type { StepResult } from "./steps/step.ts";
import type { NodeStep, NodeWork, WorkKind } from "./stored-work.ts";
import { workflows } from "./workflows.ts";

/** Counts the step once its end is committed, and gives what the log's entries say of it. */
function measure(
  draft: Draft,
  { id, kind, enteredAt }: NodeWork,
  planned: NodeStep,
  outcome: "success" | "error" | "postponed" | "aborted",
) {
  const step = titleOf(planned);
  if (enteredAt === undefined) return { work: id, step, kind, duration_ms: null };
  draft.afterwards.push(async () =>
    observe(draft.context, "rackwire_node_step_duration_seconds", { kind, step, outcome }, enteredAt),
  );
  return { work: id, step, kind, duration_ms: Math.max(0, Date.now() - enteredAt) };
}

/** A request has overtaken the current step, which will have no end of its own. */
function cutShort(draft: Draft, work: NodeWork, cause: string): void {
  const step = currentStep(work);
  if (step) noteErasure(draft, work, step, "error", { ...measure(draft, work, step, "aborted"), cause });
}

function reportErrand(draft: Draft, { errand, failure }: NodeWork): void {
  if (!errand) return;
  draft.setInternalInfo({ last_errand: { id: errand.id, error: failure ? draft.node.last_error : null } });
  draft.afterwards.push(() => nodeObject(draft.context.env, errand.from).wake(errand.from));
}

function finish(draft: Draft, work: NodeWork): void {
  const workflow = workflows[work.kind];
  draft.set({ work: null, reservation: null });
  if (work.failure) {
    // The step that failed stays on show.
    draft.recordError(workflow.history, work.failure.message);
    if (!work.aborted) workflow.fail(draft, work.failure.step);
  } else {
    if (draft.can("resume")) draft.fire("resume");
    if (workflow.progress) {
      showProgress(draft, workflow.progress, work, undefined);
      draft.record(`${workflow.history}_end`, `${workflow.noun} completed successfully.`);
    }
    const following = workflow.succeed(draft);
    if (following) {
      beginWork(draft, following);
      return;
    }
  }
  if (!mayIdleInAgent(draft)) forgetAgent(draft);
  reportErrand(draft, work);
  draft.set({ work_bridge: null });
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
export function enter(draft: Draft, reached: NodeWork): void {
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
  // Only a state that is waiting can be aborted. A clean-up and an operation keep the node to their end.
  const pause = work.failure || work.kind === "operation" ? undefined : step.enters;
  if (draft.can(pause ?? "resume")) draft.fire(pause ?? "resume");
  const erasure = isErasure(planned) ? draft.settings.disk_erasure : undefined;
  draft.set({
    work: { ...work, deadline, enteredAt: Date.now(), erasure },
    reservation: pause ? null : (bridge?.name ?? null),
  });
  const { progress } = workflows[work.kind];
  if (progress && !work.failure) showProgress(draft, progress, work, planned);
}

/** Replaces any running work. Work with no steps, as on fake hardware, ends within the same change. */
export function startWork(
  draft: Draft,
  kind: WorkKind,
  steps: NodeStep[],
  more: Partial<NodeWork> = {},
): void {
  draft.acts = true;
  if (draft.node.work_bridge === null)
    draft.set({ work_bridge: requireBridgeOf(draft.node, draft.bridges).uuid });
  if (draft.node.work) {
    cutShort(draft, draft.node.work, "Another request replaced the work.");
    forgetAgent(draft);
  }
  const { progress, history, noun } = workflows[kind];
  const titles = listedTitles(more);
  if (progress)
    draft.record(`${history}_start`, `${noun} started${titles && `, with the steps: ${titles}`}.`);
  draft.set({ last_error: null });
  enter(draft, { ...planWork(kind, draft.context, steps), ...more, deadline: 0 });
}

/** Starts a workflow by its own plan. As upstream does, it accepts wrong steps, and fails the work over them. */
export function beginWork(
  draft: Draft,
  kind: WorkKind,
  more: Partial<NodeWork> = {},
  plan = () => workflows[kind].steps?.(draft) ?? [],
): void {
  let planned: ReturnType<typeof plan>;
  try {
    planned = plan();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const { history, noun, fail } = workflows[kind];
    draft.set({ work: null, work_bridge: null });
    forgetAgent(draft);
    draft.recordError(history, `${noun} failed: ${error.message}`);
    fail(draft);
    return;
  }
  if (Array.isArray(planned)) startWork(draft, kind, planned, more);
  else startWork(draft, kind, planned.steps, { ...more, listed: planned.listed });
}

/**
 * For what is accepted with 202 and run later, in any state that has no work. A failure is told in
 * `last_error`, as "Failed to `operation`: ...".
 */
export function startOperation(
  draft: Draft,
  operation: string,
  steps: NodeStep[],
  more: Partial<NodeWork> = {},
): void {
  if (draft.node.work) throw nodeLocked(draft);
  draft.note("rackwire.node.operation.start", { operation });
  startWork(draft, "operation", steps, { ...more, operation });
}

const upToCurrent = (work: NodeWork): NodeWork => ({ ...work, steps: work.steps.slice(0, work.at + 1) });

/** Leaves the current step unfinished, and goes on with these in place of it and all that follow. */
export function replanWork(draft: Draft, work: NodeWork, steps: NodeStep[]): void {
  enter(draft, afterSuccess(upToCurrent(work), steps));
}

function failWork(draft: Draft, work: NodeWork, message: string): void {
  enter(
    draft,
    afterFailure(work, message, work.failure ? [] : (workflows[work.kind].cleanup?.(draft, work) ?? [])),
  );
}

export function stepFailed(draft: Draft, work: NodeWork, step: NodeStep, cause: string): void {
  const told = { ...measure(draft, work, step, "error"), cause };
  draft.note("rackwire.node.step.error", told);
  noteErasure(draft, work, step, "error", told);
  // The state machine has no way from a hold to a failure.
  if (draft.can("unhold")) draft.fire("unhold");
  const what = work.operation
    ? `Failed to ${work.operation}`
    : `${workflows[work.kind].noun} failed ${placeOf(work, step)}`;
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
  const { postponed, erased } = result;
  const told = measure(draft, work, step, postponed ? "postponed" : "success");
  draft.note(`rackwire.node.step.${postponed ? "postpone" : "end"}`, told);
  const disks = erased && { disks: erased.disks, unlisted_disks: erased.unlisted };
  if (!postponed) noteErasure(draft, work, step, "end", { ...told, ...disks });
  const { of, from } = step;
  const following = result.rest ?? result.discovered?.map((each) => ({ ...each, of, from }));
  const next = afterSuccess({ ...(result.rest ? upToCurrent(work) : work), ...result.learned }, following);
  const goesOn =
    of !== undefined && next.steps.slice(next.at).find((each) => !stepFor(each).instantly)?.of === of;
  if (work.abortAfterStep && !work.failure && !goesOn) stop(draft, work, `after ${titleOf(step)}`);
  else enter(draft, next);
}

/** Ends the work where it stands, with no clean-up, since that would touch the machine. */
export function abandonWork(draft: Draft, reason: string): void {
  const { work } = draft.node;
  if (!work) return;
  cutShort(draft, work, reason);
  if (draft.can("unhold")) draft.fire("unhold");
  finish(draft, afterFailure<NodeStep, NodeWork>(work, reason, []));
  draft.set({ maintenance: true, maintenance_reason: reason });
  draft.note("baremetal.node.maintenance_set.end", { maintenance_reason: reason });
}

export function stopByRequest(draft: Draft, work: NodeWork, moment: string): void {
  cutShort(draft, work, "It was aborted by request.");
  stop(draft, work, moment);
}

function stop(draft: Draft, work: NodeWork, moment: string): void {
  const message = `${workflows[work.kind].noun} was aborted by request ${moment}.`;
  draft.set({ last_error: message });
  // A named step may have gone on from its wait since the request came.
  if (!draft.can("abort")) draft.fire("wait");
  draft.fire("abort");
  workflows[work.kind].aborted?.(draft);
  failWork(draft, { ...work, aborted: true }, message);
}
