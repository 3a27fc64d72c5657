/** The control plane's end of a tunnel, as the rules use it: typed commands and their outcomes. */

import * as v from "valibot";
import { Database } from "../db/database.ts";
import type { Env } from "../env.ts";
import { refuseIfObserving } from "../epoch/interface.ts";
import type { RequestIds } from "../log.ts";
import { placed } from "../placement.ts";
import { type CommandArgs, type CommandName, type CommandResult, commands } from "./protocol/commands.ts";
import { CREDENTIALS_FEATURE, type FailureKind } from "./protocol/tunnel.ts";
import { type Bridge, bridgeByUuid } from "./store.ts";

export const bridgeObject = (env: Env, uuid: string) => placed(env, env.BRIDGES, uuid);

/** How the Worker tells a Bridge object which credential it has just checked. */
export const CREDENTIAL_HEADER = "X-Rackwire-Credential";

export type Delivery<Value> =
  | { status: "done"; value: Value }
  | { status: "failed"; kind: FailureKind; message: string }
  /** Either may or may not have reached the device. Sending the same id again is always safe. */
  | { status: "running" | "away" }
  /** Not sent, since too much is waiting for the bridge already. */
  | { status: "busy" };

export interface Envelope {
  bridge: string;
  node: string;
  id: string;
  waitMs: number;
}

const withCredential = v.object({ bmc: v.object({ credential: v.string() }) });

/** Why the bridge must not get these arguments: an older one would skip the credential, and log in with none. */
export function missingFeature(bridge: Bridge, args: unknown): string | undefined {
  if (!v.is(withCredential, args) || bridge.features.includes(CREDENTIALS_FEATURE)) return undefined;
  return `Bridge ${bridge.name} is too old to hold credentials, and the node names one in its driver_info. Upgrade the bridge.`;
}

/** While Rackwire only observes, any command but a query is refused here, whoever sends it. */
export async function sendCommand<Name extends CommandName>(
  { env, requestId, globalRequestId }: RequestIds & { env: Env },
  { bridge, ...envelope }: Envelope,
  name: Name,
  args: CommandArgs<Name>,
): Promise<Delivery<CommandResult<Name>>> {
  if (!("query" in commands[name])) await refuseIfObserving(new Database(env.DB));
  const record = v.is(withCredential, args)
    ? await new Database(env.DB).get(bridgeByUuid(bridge))
    : undefined;
  const message = record?.connected && missingFeature(record, args);
  if (message) return { status: "failed", kind: "refused", message };
  // As text, because users' exact numbers cannot cross RPC in any other form.
  const frame = JSON.stringify({ type: "command", ...envelope, name, args, requestId, globalRequestId });
  const answer = await bridgeObject(env, bridge).deliver(bridge, envelope.id, frame, envelope.waitMs);
  const delivery: Delivery<unknown> = JSON.parse(answer);
  if (delivery.status !== "done") return delivery;
  const parsed = v.safeParse(commands[name].result, delivery.value);
  if (parsed.success) return { status: "done", value: parsed.output };
  return {
    status: "failed",
    kind: "failed",
    message: `The bridge's answer to ${name} is malformed. Check its release.`,
  };
}
