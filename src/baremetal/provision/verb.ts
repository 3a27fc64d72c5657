/** What a provision verb is, and the checks that several share. */
import { ApiError, invalid, settle, unwrap } from "../../errors.ts";
import type { Interface } from "../drivers/hardware-types.ts";
import { validateInterface } from "../drivers/validation.ts";
import type { Draft } from "../nodes/draft.ts";
import type { ChosenStep } from "./chosen-steps.ts";
import { sealChosen } from "./given-arguments.ts";
import { beginWork } from "./progress.ts";
import { bootsAgent, PURPOSES, validateAgentBoot } from "./sequences.ts";
import type { Event } from "./state-machine.ts";
import { planSteps } from "./step-plan.ts";
import type { StepKind } from "./stored-work.ts";

export interface ProvisionRequest {
  target: string;
  version: number;
  /** The R2 key of a config drive that came with the request. */
  configDrive?: string | undefined;
  /** From the request itself, or from the runbook that it named. */
  steps?: ChosenStep[] | undefined;
  disableRamdisk?: boolean | undefined;
  /** Of the rescue password. */
  passwordHash?: string | undefined;
}

export interface Verb {
  event: Event;
  since?: number;
  start(draft: Draft, request: ProvisionRequest): void | Promise<void>;
}

async function checkedPlan(draft: Draft, kind: StepKind, steps: ChosenStep[], disableRamdisk: boolean) {
  const plan = planSteps(draft, kind, steps, disableRamdisk);
  // A deploy interface has checked this with the rest.
  if (kind !== "deploy" && bootsAgent(plan))
    await validateAgentBoot(draft.context.env, draft, PURPOSES[kind]);
  return plan;
}

export async function beginChosenWork(
  draft: Draft,
  kind: StepKind,
  steps: ChosenStep[],
  disableRamdisk = false,
): Promise<void> {
  const chosen =
    steps.length > 0 ? await sealChosen({ env: draft.context.env, node: draft.node }, steps) : undefined;
  const plan = await settle(checkedPlan(draft, kind, steps, disableRamdisk));
  beginWork(draft, kind === "clean" ? "manual-clean" : kind, { chosen }, () => unwrap(plan));
}

export async function requireValid(draft: Draft, ...names: Interface[]): Promise<void> {
  try {
    for (const name of names) await validateInterface(draft.context.env, draft, name);
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 400) throw error;
    throw invalid(
      `Failed to validate ${names.join(" or ")} info for node ${draft.node.uuid}: ${error.message}`,
    );
  }
}

export function refuseInMaintenance({ node }: Draft, operation: string): void {
  if (node.maintenance)
    throw invalid(
      `The ${operation} operation can't be performed on node ${node.uuid} because it's in maintenance mode.`,
    );
}
