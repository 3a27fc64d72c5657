/** What a step is. Any step may run again after a crash, so it sends at most one command, whose id stays the same. */

import type { Erased } from "../../../bridges/protocol/agent-commands.ts";
import type { CommandArgs, CommandName, CommandResult } from "../../../bridges/protocol/commands.ts";
import type { Context } from "../../../context.ts";
import type { Settings } from "../../../settings/definition.ts";
import { NotYet } from "../../../work/driver.ts";
import type { Draft } from "../../nodes/draft.ts";
import type { World } from "../../nodes/world.ts";
import type { NodeStep, NodeWork, StepKind } from "../stored-work.ts";

export interface StepContext extends World, Context {
  /** Throws `NotYet` while the command runs or the bridge is away, and an `ApiError` if it fails. */
  command<Name extends CommandName>(name: Name, args: CommandArgs<Name>): Promise<CommandResult<Name>>;
}

export interface StepResult {
  /** Committed together with the step's end. It may run several times; an `ApiError` from it fails the step. */
  apply?(draft: Draft): unknown;
  /** Steps to run before the rest. */
  discovered?: NodeStep[];
  /** In place of all the steps that were to follow. */
  rest?: NodeStep[];
  /** The step is not done: it is among the discovered ones again. */
  postponed?: true;
  /** What the agent said of the disks that it erased. */
  erased?: Erased | undefined;
  /** Kept with the work, for its later steps. */
  learned?: Pick<
    NodeWork,
    "imageChecksum" | "bootToken" | "listed" | "chosen" | "agentVersions" | "setbacks"
  >;
}

/** The form in which `deploy_step` and `clean_step` show it. */
export interface StepLabel {
  interface: string;
  step: string;
  priority?: number;
  abortable?: boolean;
}

export interface Step<Planned> {
  label(planned: Planned): StepLabel;
  timeoutSeconds(settings: Settings, planned: Planned): number;
  /** What to check when it times out. */
  timeoutAdvice: string | ((world: World) => string);
  /** The node shows a waiting or holding state meanwhile, in which it can be aborted. */
  enters?: "wait" | "hold";
  /** It needs the agent. */
  inBand?: true;
  /** Its deadline is its end, not a failure. */
  endsAtDeadline?: true;
  /** For a step that only changes the record: it is done within the change that reaches it. */
  instantly?(draft: Draft, planned: Planned): void;
  run(context: StepContext, planned: Planned): Promise<StepResult>;
}

/** The code of each of some stored forms. */
export type StepsOf<Planned extends { name: string }> = {
  [Name in Planned["name"]]: Step<Extract<Planned, { name: Name }>>;
};

export type Steps<Name extends NodeStep["name"]> = StepsOf<Extract<NodeStep, { name: Name }>>;

export const neverEnds = { run: () => Promise.reject(new NotYet()), timeoutAdvice: "Nothing called back." };

/** It is done within the change that reaches it, so it never runs or times out. */
export const instant = <Planned>(
  parts: Required<Pick<Step<Planned>, "label" | "instantly">>,
): Step<Planned> => ({
  ...neverEnds,
  ...parts,
  timeoutSeconds: () => 0,
});

/** For a step whose command has time limits of its own on the bridge, all shorter than this. */
export const BRIEF_STEP_SECONDS = 600;

export const namedStepSeconds = (settings: Settings, kind: StepKind): number =>
  kind === "deploy" ? settings.deploy_step_timeout_seconds : settings.clean_step_timeout_seconds;
