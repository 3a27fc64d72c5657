/** The arguments of a provision request that choose steps, and whether its caller may choose them. */

import * as v from "valibot";
import { invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import { anyText, type Given } from "../conventions/arguments.ts";
import { boolean } from "../conventions/scalars.ts";
import { cleanStep, deployStep } from "../conventions/steps-schema.ts";
import { requireVersion } from "../conventions/versions.ts";
import { nodeTarget } from "../nodes/access.ts";
import type { Node } from "../nodes/store.ts";
import { findUsableRunbook } from "../runbooks/rules.ts";
import { RUNBOOK_TRAITS_SINCE } from "../runbooks/store.ts";
import type { ChosenStep } from "./chosen-steps.ts";
import { authorizeSteps } from "./step-policy.ts";
import type { ProvisionRequest } from "./verb.ts";
import { verbFor } from "./verbs.ts";

const DEPLOY_STEPS_SINCE = 69;
const DISABLE_RAMDISK_SINCE = { clean: 70, service: 108 };

type Requested = Pick<ProvisionRequest, "steps" | "disableRamdisk">;

export const stepArguments = {
  clean_steps: { schema: v.array(cleanStep) },
  service_steps: { schema: v.array(cleanStep) },
  deploy_steps: { schema: v.array(deployStep) },
  runbook: { ...anyText, since: 92 },
  disable_ramdisk: { schema: boolean },
};

function authorizeEach(call: Call, node: Node, steps: ChosenStep[]): ChosenStep[] {
  authorizeSteps(call, steps, nodeTarget(node));
  return steps;
}

async function runbookSteps(call: Call, node: Node, ident: string): Promise<Requested> {
  const runbook = await findUsableRunbook(call, ident);
  const approving = call.version >= RUNBOOK_TRAITS_SINCE ? runbook.traits : [runbook.name];
  if (!approving.some((trait) => node.traits.includes(trait))) {
    throw invalid(
      `This runbook has not been approved for use on this node ${node.uuid}. ` +
        `Ask an administrator to give both a common trait (the runbook has: ${approving.join(", ") || "none"}).`,
    );
  }
  // An admin has vouched for the steps of a public or ownerless runbook.
  const steps =
    runbook.owner === null || runbook.public ? runbook.steps : authorizeEach(call, node, runbook.steps);
  return { steps, disableRamdisk: runbook.disable_ramdisk };
}

export async function requestedSteps(
  call: Call,
  node: Node,
  target: string,
  given: Given<typeof stepArguments>,
): Promise<Requested> {
  const event = verbFor(target)?.event;
  const kind = event === "rebuild" ? "deploy" : event;
  if (given.deploy_steps?.length) requireVersion(call, DEPLOY_STEPS_SINCE);
  for (const each of ["clean", "service", "deploy"] as const) {
    if (given[`${each}_steps`]?.length && each !== kind)
      throw invalid(`"${each}_steps" is not valid when setting target provision state to ${target}`);
  }
  if (kind !== "clean" && kind !== "service") {
    if (given.runbook || given.disable_ramdisk !== undefined)
      throw invalid("runbook and disable_ramdisk are supported only with manual cleaning or servicing");
    return { steps: authorizeEach(call, node, given.deploy_steps ?? []) };
  }

  if (given.disable_ramdisk !== undefined) requireVersion(call, DISABLE_RAMDISK_SINCE[kind]);
  const steps = given[`${kind}_steps`] ?? [];
  if (given.runbook && steps.length > 0)
    throw invalid(`Please provide either "${kind}_steps" or a runbook, but not both.`);
  if (given.runbook) return runbookSteps(call, node, given.runbook);
  if (steps.length > 0)
    call.access.require(`baremetal:node:set_provision_state:${kind}_steps`, nodeTarget(node));
  return { steps: authorizeEach(call, node, steps), disableRamdisk: given.disable_ramdisk };
}
