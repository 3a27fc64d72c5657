import type { StepsOf } from "../provision/steps/step.ts";

/** A stored format: add to it, but change nothing in it. */
export type RaidStep = never;

export const raidSteps: StepsOf<RaidStep> = {};
