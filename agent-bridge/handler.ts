/** The contract between the dispatcher and the code that drives a device. */
import type { CommandArgs, CommandName, CommandResult } from "../src/bridges/protocol/commands.ts";
import type { FailureKind } from "../src/bridges/protocol/tunnel.ts";

/** How far a command got. It goes to the journal, so it holds no argument and no secret. */
export type Checkpoint = Record<string, string | number | boolean>;

export interface Run {
  node: string;
  /** Aborted when the command is cancelled or the bridge stops. */
  signal: AbortSignal;
  /** The last checkpoint of an earlier run of this command that was cut short. */
  resumed: Checkpoint | undefined;
  /** Call before an action that must not happen twice. Resolves once the checkpoint is on disk. */
  checkpoint(progress: Checkpoint): Promise<void>;
}

export type Handler<Name extends CommandName> = (
  args: CommandArgs<Name>,
  run: Run,
) => Promise<CommandResult<Name>>;

export type Handlers<Name extends CommandName = CommandName> = { [Each in Name]: Handler<Each> };

/** An expected failure. Its message reaches the operator: name the cause and what to check, never a secret. */
export class CommandFailure extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export const refused = (message: string) => new CommandFailure("refused", message);

/** Whether the other end did not answer, so that a later try may work. */
export const isUnreachable = (error: unknown): error is CommandFailure =>
  error instanceof CommandFailure && error.kind === "unreachable";
