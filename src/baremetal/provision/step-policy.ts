import type { Call } from "../../http/route.ts";
import type { Target } from "../../policy/evaluate.ts";
import { type ChosenStep, titleOfChosen } from "./chosen-steps.ts";

/** Applies each step's own rule, which allows everyone unless the operator has defined it. */
export function authorizeSteps(call: Call, steps: ChosenStep[], target: Target = {}): void {
  for (const title of new Set(steps.map(titleOfChosen)))
    call.access.require(`baremetal:step:execute:${title}`, target);
}
