/** Asks the bridges that manage an OVN how they stand. */

import type { CommandArgs, CommandResult } from "../../bridges/protocol/commands.ts";
import { type Bridge, ovnBridges } from "../../bridges/store.ts";
import { sendCommand } from "../../bridges/tunnel.ts";
import type { Context } from "../../context.ts";
import { unavailable } from "../../errors.ts";
import { currentAttachment } from "./store.ts";

type SyncStatus = CommandResult<"ovn.status">;

export interface Standing {
  bridge: Bridge;
  /** Undefined if it does not answer. */
  status: SyncStatus | undefined;
}

const STATUS_WAIT_MS = 2000;
const COMMAND_WAIT_MS = 20_000;

const envelope = ({ uuid }: Bridge, waitMs: number) => ({
  bridge: uuid,
  node: uuid,
  id: crypto.randomUUID(),
  waitMs,
});

/** Of the connected bridges that have an `[ovn]` table. */
export async function standings(context: Context): Promise<Standing[]> {
  const all = await context.db.get(ovnBridges());
  return Promise.all(
    all
      .filter(({ connected }) => connected)
      .map(async (bridge) => {
        const answer = await sendCommand(context, envelope(bridge, STATUS_WAIT_MS), "ovn.status", {});
        return { bridge, status: answer.status === "done" ? answer.value : undefined };
      }),
  );
}

const PRECEDENCE = ["writing", "halted", "report-only", "loading", "standby", "connecting", undefined];

/** The one that speaks for that database or, if none is connected to it, the one that has got furthest. */
export function leading(all: Standing[], database: string | null | undefined): Standing | undefined {
  const isElsewhere = ({ status }: Standing) => Number(!database || status?.database !== database);
  const rank = ({ status }: Standing) => PRECEDENCE.indexOf(status?.state);
  return [...all].sort((a, b) => isElsewhere(a) - isElsewhere(b) || rank(a) - rank(b))[0];
}

/** The bridge that is connected to the attached OVN, if one answers. */
export async function attachedBridge(context: Context): Promise<Standing | undefined> {
  const [attachment, all] = await Promise.all([context.db.get(currentAttachment()), standings(context)]);
  const found = leading(all, attachment?.database);
  return attachment?.database && found?.status?.database === attachment.database ? found : undefined;
}

/** When each chassis last answered. Heartbeats stay out of the record, so only the bridge knows. */
export const heartbeats = async (context: Context): Promise<Map<string, number>> =>
  new Map(Object.entries((await attachedBridge(context))?.status?.heardAt ?? {}));

export async function ask<Name extends "ovn.plan" | "ovn.forget-chassis">(
  context: Context,
  bridge: Bridge,
  name: Name,
  args: CommandArgs<Name>,
): Promise<CommandResult<Name>> {
  const answer = await sendCommand(context, envelope(bridge, COMMAND_WAIT_MS), name, args);
  if (answer.status === "done") return answer.value;
  const cause = answer.status === "failed" ? answer.message : "It did not answer. Check that it is running.";
  throw unavailable(`Bridge ${bridge.name} could not do ${name}: ${cause}`);
}
