/** What a user can do to work that waits. */
import { afterSuccess, currentStep } from "../../work/plan.ts";
import type { Draft } from "../nodes/draft.ts";
import { enter, stopByRequest } from "./progress.ts";
import { namedStep, showProgress } from "./shown-progress.ts";
import { labelOf, titleOf } from "./steps/catalogue.ts";
import type { NodeWork } from "./stored-work.ts";
import { workflows } from "./workflows.ts";

/** Goes on past the `hold` step. */
export function releaseWork(draft: Draft, work: NodeWork): void {
  draft.fire("unhold");
  enter(draft, afterSuccess(work));
}

/** A step that must not be interrupted runs to its end first. */
export function abortWork(draft: Draft, work: NodeWork): void {
  const step = currentStep(work);
  const { progress } = workflows[work.kind];
  if (!step || (namedStep(work, step) ?? labelOf(step)).abortable !== false) {
    stopByRequest(draft, work, step ? `during ${titleOf(step)}` : "at its end");
    return;
  }
  const marked: NodeWork = { ...work, abortAfterStep: true };
  draft.set({ work: marked });
  if (progress) showProgress(draft, progress, marked, step);
  draft.note("rackwire.node.abort_requested", { work: work.id });
}
