/** What a job's step is. Any step may run again after a crash, so it sends at most one command, whose id stays the same. */
import type { CommandResult, HostCommandName } from "../../bridges/protocol/commands.ts";
import type { Changes } from "../conventions/record.ts";
import type { HostArgs } from "../hosts/calling.ts";
import type { JobContext } from "./opcode.ts";
import type { OpInput, PlannedStep } from "./stored-work.ts";

export interface StepContext extends JobContext {
  /** Throws `NotYet` while the command runs or the host is away, and an `OpError` if it fails or the node is offline. */
  command<Name extends HostCommandName>(
    node: string,
    name: Name,
    args: HostArgs<Name>,
    options?: { evenIfOffline: true },
  ): Promise<CommandResult<Name>>;
  /** For cleaning up. An offline node gets the command before it comes back, so the arguments must hold no secret. */
  commandOrLater<Name extends HostCommandName>(
    node: string,
    name: Name,
    args: HostArgs<Name>,
  ): Promise<CommandResult<Name> | undefined>;
  /** The opcode's parameters, secrets included. */
  params(): Promise<OpInput>;
}

export interface StepResult {
  /** Committed together with the step's end, while no plan is being made. It may run several times. */
  apply?(): Promise<Changes> | Changes;
  /** Steps to run before the rest. */
  discovered?: PlannedStep[];
  /** In place of all that a later failure would have undone. Empty at a point of no return. */
  undo?: PlannedStep[];
  /** In place of the plan's result. */
  result?: unknown;
}

export interface Step<Args = unknown> {
  /** Stored with its arguments, so neither may change once released. */
  name: string;
  /** Ten minutes, if left out. It counts anew when the host's bridge comes back. */
  timeoutSeconds?(args: Args): number;
  run(context: StepContext, args: Args): Promise<StepResult>;
  /** Run if this step or a later one fails, so it must cope with work that is half done or not begun. */
  undo?(args: Args): PlannedStep[];
}

/** The step's code, which when called plans one run of it. */
export interface StepMaker<Args> {
  (args: Args): PlannedStep;
  step: Step<Args>;
}

export const defineStep = <Args>(step: Step<Args>): StepMaker<Args> =>
  Object.assign((args: Args) => ({ name: step.name, args }), { step });
