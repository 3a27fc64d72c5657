import type { StepsOf } from "../provision/steps/step.ts";

/** A stored format: add to it, but change nothing in it. */
export type InspectStep = never;

export const inspectSteps: StepsOf<InspectStep> = {};
