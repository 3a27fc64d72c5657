/** Steps that a user chooses: in a request, a runbook or a deploy template. */
import type { Context } from "../../context.ts";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { maskedSteps } from "../conventions/masking.ts";
import { templatesNamed } from "../deploy-templates/store.ts";
import { instanceTraits } from "../drivers/instance-info.ts";
import { requireRoomForWork } from "../nodes/room.ts";
import type { Node } from "../nodes/store.ts";

export interface ChosenStep {
  interface: string;
  step: string;
  args?: JsonObject | undefined;
  priority?: number | undefined;
  order?: number | undefined;
  execute_on_child_nodes?: boolean | undefined;
  limit_child_node_execution?: string[] | undefined;
}

const MOST_STEPS = 200;
/** What upstream's column for them holds. */
const MOST_BYTES = 65_536;
/** The node's row holds them sealed, listed, planned and shown. */
const COPIES = 6;

/** The step that boots the agent. */
export const CORE_STEP = "deploy.deploy";
/** These belong to no interface, and work in every kind of work. */
export const RESERVED_STEPS = ["power_on", "power_off", "reboot", "hold", "wait"] as const;

export const reservedName = ({ step }: ChosenStep) => RESERVED_STEPS.find((name) => name === step);

export const titleOfChosen = (chosen: ChosenStep): string => `${chosen.interface}.${chosen.step}`;

export function requireRoomForSteps(node: Node, chosen: ChosenStep[]): void {
  if (chosen.length > MOST_STEPS) throw invalid(`There are more than the limit of ${MOST_STEPS} steps.`);
  const bytes = new TextEncoder().encode(JSON.stringify(chosen)).length;
  if (bytes > MOST_BYTES) throw invalid(`The steps are larger than the limit of ${MOST_BYTES} bytes.`);
  if (chosen.length > 0) requireRoomForWork(node, COPIES * bytes);
}

/** A request's steps win over its templates' steps of the same name. */
export async function chosenDeploySteps(
  { node, context }: { node: Node; context: Context },
  requested: ChosenStep[],
): Promise<ChosenStep[]> {
  const traits = instanceTraits(node);
  const templates = traits.length > 0 ? await context.db.get(templatesNamed(traits)) : [];
  const fromTemplates = (
    await Promise.all(templates.map((each) => maskedSteps.reveal(context.env, each)))
  ).flat();
  for (const steps of [requested, fromTemplates]) {
    const titles = steps.filter((step) => !reservedName(step)).map(titleOfChosen);
    if (new Set(titles).size < titles.length)
      throw invalid("Duplicate deploy steps: each may be given only once.");
  }
  const taken = new Set(requested.map(titleOfChosen));
  const merged = [...requested, ...fromTemplates.filter((step) => !taken.has(titleOfChosen(step)))];
  if (merged.some((step) => step.priority && titleOfChosen(step) === CORE_STEP)) {
    throw invalid(
      "deploy step deploy on interface deploy is a core step and cannot be overridden by user steps. It may be disabled by setting the priority to 0",
    );
  }
  requireRoomForSteps(node, merged);
  return merged;
}
