/** Automated cleaning by a runbook, which the settings or the node name. */
import { eq } from "drizzle-orm";
import { invalid } from "../../../errors.ts";
import { maskedSteps } from "../../conventions/masking.ts";
import { toUuid } from "../../conventions/scalars.ts";
import type { World } from "../../nodes/world.ts";
import { runbooks } from "../../runbooks/store.ts";
import { requireRoomForSteps } from "../chosen-steps.ts";
import { sealChosen } from "../given-arguments.ts";
import { planSteps } from "../step-plan.ts";
import { BRIEF_STEP_SECONDS, type StepContext, type Steps } from "./step.ts";

function runbookFor({ node, settings }: World): string | null {
  const own = node.driver_info.cleaning_runbook;
  if (settings.automated_cleaning_runbook_from_node && typeof own === "string" && own) return own;
  const byClass = new Map(Object.entries(settings.automated_cleaning_runbook_by_resource_class));
  return byClass.get(node.resource_class ?? "") ?? settings.automated_cleaning_runbook;
}

export const cleansByRunbook = (world: World): boolean => {
  const source = world.settings.automated_cleaning_step_source;
  return source === "runbook" || (source === "hybrid" && runbookFor(world) !== null);
};

async function findRunbook(context: StepContext) {
  const ident = runbookFor(context);
  if (ident === null)
    throw invalid(
      "Automated cleaning needs a runbook, and this node has none. Check the setting automated_cleaning_runbook.",
    );
  const { uuid, name } = runbooks.table;
  const id = toUuid(ident);
  const runbook = await context.db.get(runbooks.one(id ? eq(uuid, id) : eq(name, ident)));
  // The node's owner may have named it, and must not get at another project's steps.
  const isForeign =
    runbook?.owner &&
    runbook.owner !== context.node.owner &&
    ident === context.node.driver_info.cleaning_runbook;
  if (!runbook || isForeign)
    throw invalid(`Runbook ${ident} could not be found. Check the automated_cleaning_runbook settings.`);
  const approving = runbook.traits.length > 0 ? runbook.traits : [runbook.name];
  if (
    context.settings.automated_cleaning_runbook_validate_traits &&
    !approving.some((trait) => context.node.traits.includes(trait))
  ) {
    throw invalid(
      `Automated cleaning runbook ${runbook.name} is not valid for this node. Give the node one of the traits ${approving.join(", ")}.`,
    );
  }
  return runbook;
}

export const runbookSteps: Steps<"load-runbook"> = {
  "load-runbook": {
    label: () => ({ interface: "deploy", step: "load_runbook" }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice: "Check the control plane's log.",
    async run(context) {
      const runbook = await findRunbook(context);
      const chosen = await maskedSteps.reveal(context.env, runbook);
      requireRoomForSteps(context.node, chosen);
      const { steps, listed } = planSteps(context, "clean", chosen, runbook.disable_ramdisk);
      return { rest: steps, learned: { listed, chosen: await sealChosen(context, chosen) } };
    },
  },
};
