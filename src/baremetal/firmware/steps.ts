import type { StepsOf } from "../provision/steps/step.ts";

/** A stored format: add to it, but change nothing in it. */
export type FirmwareStep = never;

export const firmwareSteps: StepsOf<FirmwareStep> = {};
