/** Steps that another node carries out: the parent or a child. It wakes this one when it has. */

import { ApiError, invalid } from "../../../errors.ts";
import { NotYet } from "../../../work/driver.ts";
import { commandId } from "../../../work/plan.ts";
import { askNode } from "../../nodes/object.ts";
import type { Task } from "../errands.ts";
import { openChosen } from "../given-arguments.ts";
import { BRIEF_STEP_SECONDS, namedStepSeconds, type StepContext, type Steps } from "./step.ts";

const timeoutAdvice = "Check the states and the history of the node's parent and children.";

async function delegate(context: StepContext, node: string, task: Task) {
  const { work, uuid: from, parent_node } = context.node;
  if (!work) throw new NotYet();
  try {
    if ((await askNode(context, node, "errand", { id: commandId(work), from, task })).result) return {};
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // It has been deleted since the work was planned, and its bridge's absence passes.
    if (error.status === 404) return {};
    if (error.status !== 503)
      throw invalid(`On ${node === parent_node ? "parent" : "child"} node ${node}: ${error.message}`);
  }
  throw new NotYet();
}

export const relativeSteps: Steps<"relative-power" | "child-step"> = {
  "relative-power": {
    label: ({ state }) => ({
      interface: "power",
      step: state === "power on" ? "power_on_parent" : "power_off_child",
    }),
    timeoutSeconds: (settings) => 2 * settings.power_timeout_seconds + BRIEF_STEP_SECONDS,
    timeoutAdvice,
    run: (context, { node, state }) => delegate(context, node, { state }),
  },

  "child-step": {
    label: () => ({ interface: "deploy", step: "execute_on_child_node" }),
    enters: "wait",
    timeoutSeconds: (settings, { kind }) => namedStepSeconds(settings, kind),
    timeoutAdvice,
    async run(context, { node, kind, from = 0 }) {
      const chosen = (await openChosen(context))?.[from];
      if (!chosen) throw new Error("The work has lost its chosen steps");
      return delegate(context, node, { kind, step: { ...chosen, execute_on_child_nodes: undefined } });
    },
  },
};
