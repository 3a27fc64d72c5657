/** How a node shows its work: `clean_step` and its siblings, and their lists in `driver_internal_info`. */
import type { Draft } from "../nodes/draft.ts";
import { labelOf, titleOf } from "./steps/catalogue.ts";
import type { NodeStep, NodeWork, StepKind } from "./stored-work.ts";

const KINDS: StepKind[] = ["clean", "deploy", "service"];

/** The named step that a stored one belongs to, if any. */
export const namedStep = (work: NodeWork, { of }: NodeStep) =>
  of === undefined ? undefined : work.listed?.[of]?.shown;

export const listedTitles = ({ listed = [] }: Pick<NodeWork, "listed">): string =>
  listed.map(({ shown }) => `${shown.interface}.${shown.step}`).join(", ");

/** As in "in bios.apply_configuration at power.power_off". */
export function placeOf(work: NodeWork, step: NodeStep): string {
  const named = namedStep(work, step);
  const title = named && `${named.interface}.${named.step}`;
  return title && title !== titleOf(step) ? `in ${title} at ${titleOf(step)}` : `at ${titleOf(step)}`;
}

/** With no step, it shows nothing. */
export function showProgress(draft: Draft, kind: StepKind, work: NodeWork, step: NodeStep | undefined): void {
  const shown = step && { priority: 0, ...(namedStep(work, step) ?? labelOf(step)) };
  draft.set({ [`${kind}_step`]: { ...shown, ...(shown && work.abortAfterStep && { abort_after: true }) } });
  for (const each of KINDS)
    draft.setInternalInfo({ [`${each}_steps`]: undefined, [`${each}_step_index`]: undefined });
  if (!step) return;
  draft.setInternalInfo({
    [`${kind}_steps`]: (work.listed ?? []).map((each) => each.shown),
    [`${kind}_step_index`]: step.of ?? null,
  });
}
