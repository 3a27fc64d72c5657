/** Steps that a user chooses: in a request, a runbook or a deploy template. Only fake hardware takes them. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import type { JsonObject } from "../../json.ts";
import { usesAgent } from "../boot/deploy-implementations.ts";
import { integer } from "../conventions/scalars.ts";
import { INTERFACE_NAMES } from "../drivers/hardware-types.ts";
import { implementationOf } from "../drivers/implementations.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import type { NodeStep, StepKind } from "./stored-work.ts";

export interface ChosenStep {
  interface: string;
  step: string;
  args?: JsonObject | undefined;
  priority?: number | undefined;
  order?: number | undefined;
  execute_on_child_nodes?: boolean | undefined;
}

const MOST_STEPS = 200;

/** The step to run, from the arguments that the user gave. Throws if they are wrong. */
type Planner = (chosen: ChosenStep) => NodeStep;

const argumentsOf = <Output>(schema: v.GenericSchema<unknown, Output>, { args = {} }: ChosenStep) =>
  parseInput(schema, args, "args");

const power =
  (state: "power on" | "power off"): Planner =>
  () => ({ name: "pretend-power", state });

/** These belong to no interface, and work in every kind of work. */
const RESERVED: Record<string, Planner> = {
  power_on: power("power on"),
  reboot: power("power on"),
  power_off: power("power off"),
  hold: () => ({ name: "hold" }),
  wait(chosen) {
    const seconds = v.optional(v.pipe(integer, v.minValue(0), v.maxValue(86_400)), 0);
    return { name: "wait", ...argumentsOf(v.strictObject({ seconds }), chosen) };
  },
};

const CORE_STEP = "deploy.deploy";

const own = <Entry>(table: Record<string, Entry>, name: string) =>
  Object.hasOwn(table, name) ? table[name] : undefined;

export const titleOfChosen = (chosen: ChosenStep): string => `${chosen.interface}.${chosen.step}`;

export function requireChoosable(node: Node, chosen: ChosenStep[]): void {
  if (chosen.length > 0 && usesAgent(node)) {
    throw invalid(
      "Steps from a request, a runbook or a deploy template are supported only with the fake deploy interface.",
    );
  }
  if (chosen.length > MOST_STEPS) throw invalid(`There are more than the limit of ${MOST_STEPS} steps.`);
  if (chosen.some((step) => step.execute_on_child_nodes))
    throw invalid("execute_on_child_nodes is not supported.");
}

/** Throws, naming the step, if the node does not have one of them. */
export function planChosen(world: World, kind: StepKind, chosen: ChosenStep[]): NodeStep[] {
  return chosen.flatMap((step) => {
    const reserved = own(RESERVED, step.step);
    if (reserved) return reserved(step);
    // It is among the chosen steps only if it was turned off, and no other is left.
    if (titleOfChosen(step) === CORE_STEP && kind === "deploy")
      throw invalid(`no deploy step is left with ${CORE_STEP} turned off`);
    const name = INTERFACE_NAMES.find((each) => each === step.interface);
    const offered = name && own(implementationOf(world.node, name).offers ?? {}, step.step);
    if (offered?.priorities[kind] === undefined)
      throw invalid(`node does not support this ${kind} step: ${titleOfChosen(step)}`);
    return offered.plan(step.args ?? {}, world, kind);
  });
}

/** A request's steps win over its templates' steps of the same name. Priority 0 turns a step off. */
export function mergeDeploySteps(requested: ChosenStep[], fromTemplates: ChosenStep[]): ChosenStep[] {
  for (const steps of [requested, fromTemplates]) {
    const titles = steps.filter((step) => !own(RESERVED, step.step)).map(titleOfChosen);
    if (new Set(titles).size < titles.length)
      throw invalid("Duplicate deploy steps: each may be given only once.");
  }
  const taken = new Set(requested.map(titleOfChosen));
  const merged = [...requested, ...fromTemplates.filter((step) => !taken.has(titleOfChosen(step)))];
  const enabled = merged.filter((step) => step.priority);
  if (enabled.length === 0) return merged.filter((step) => titleOfChosen(step) === CORE_STEP);
  if (enabled.some((step) => titleOfChosen(step) === CORE_STEP)) {
    throw invalid(
      "deploy step deploy on interface deploy is a core step and cannot be overridden by user steps. It may be disabled by setting the priority to 0",
    );
  }
  return enabled.sort((one, other) => (other.priority ?? 0) - (one.priority ?? 0));
}
