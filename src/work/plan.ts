/**
 * Long work is a list of repeatable steps and a position in it, stored with the thing that it works on.
 * These functions only move the position; what a step does is up to each API.
 *
 * `Work` is a stored format: later releases must still finish work that this one started.
 */
import { type Origin, originOf } from "../context.ts";

export interface Work<Kind extends string, Step> {
  id: string;
  kind: Kind;
  /** The request that started it, which the log entries of all its steps name. */
  origin: Origin;
  steps: Step[];
  /** Only ever rises, so that with `id` it names one run of one step. */
  at: number;
  /** Once set, the remaining steps only clean up. */
  failure?: { message: string; step: Step };
}

export function planWork<Kind extends string, Step>(
  kind: Kind,
  origin: Origin,
  steps: Step[],
): Work<Kind, Step> {
  return {
    id: crypto.randomUUID(),
    kind,
    origin: originOf(origin),
    steps,
    at: 0,
  };
}

/** Undefined when none is left. */
export const currentStep = <Step>(work: Work<string, Step>): Step | undefined => work.steps[work.at];

/** The id of the current step's command. A repeat has the same one, so the bridge never acts twice. */
export const commandId = (work: Work<string, unknown>): string => `${work.id}.${work.at}`;

/** `discovered` steps run before the rest. */
export function afterSuccess<Step, Of extends Work<string, Step>>(work: Of, discovered: Step[] = []): Of {
  return { ...work, steps: work.steps.toSpliced(work.at + 1, 0, ...discovered), at: work.at + 1 };
}

/** The first failure replaces the remaining steps with `cleanup`. A failure in those is noted, and passed over. */
export function afterFailure<Step, Of extends Work<string, Step>>(
  work: Of,
  message: string,
  cleanup: Step[],
): Of {
  const at = work.at + 1;
  if (work.failure) {
    const told = work.failure.message;
    const whole = told.includes(message) ? told : `${told} Cleaning up failed too: ${message}`;
    return { ...work, at, failure: { ...work.failure, message: whole } };
  }
  return {
    ...work,
    at,
    steps: [...work.steps.slice(0, at), ...cleanup],
    failure: { message, step: currentStep(work) },
  };
}
