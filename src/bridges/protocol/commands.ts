/**
 * Every command that the control plane can give a bridge, declared once for both ends.
 *
 * Released bridges must keep working: add commands and optional fields, never change or remove one. An older
 * bridge skips a field that it does not know, so one that matters needs a feature in `hello`.
 *
 * Arguments may hold secrets; results never do, since the bridge writes them to its journal. A `query`
 * changes nothing, so it stays out of the journal, runs anew when repeated, and may have a larger result.
 */
import * as v from "valibot";
import { agentCommands } from "./agent-commands.ts";
import { bmcCommands } from "./bmc-commands.ts";
import { bootCommands } from "./boot-commands.ts";
import { hostCommands } from "./hosts.ts";
import { ovnCommands } from "./ovn.ts";
import { switchCommands } from "./switch-commands.ts";

export * from "./agent-commands.ts";
export * from "./bmc-commands.ts";
export * from "./boot-commands.ts";

export const commands = {
  /** Ends the node's other running commands, and returns once they have stopped. */
  "commands.cancel": { args: v.object({}), result: v.object({}) },
  ...bmcCommands,
  ...bootCommands,
  ...agentCommands,
  ...ovnCommands,
  ...switchCommands,
  ...hostCommands,
} as const;

export type CommandName = keyof typeof commands;
export type HostCommandName = keyof typeof hostCommands;
export type HostQueryName = {
  [Name in HostCommandName]: (typeof commands)[Name] extends { query: true } ? Name : never;
}[HostCommandName];
export type CommandArgs<Name extends CommandName> = v.InferOutput<(typeof commands)[Name]["args"]>;
export type CommandResult<Name extends CommandName> = v.InferOutput<(typeof commands)[Name]["result"]>;
