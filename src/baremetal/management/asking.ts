/** Commands that go to the BMC while the caller waits. */
import type { CommandArgs, CommandName } from "../../bridges/protocol/commands.ts";
import type { FailureKind } from "../../bridges/protocol/tunnel.ts";
import { sendCommand } from "../../bridges/tunnel.ts";
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import { ApiError, unavailable } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { requireBridgeOf } from "../conductors/placement.ts";
import type { Found } from "../nodes/access.ts";
import { nodeEntry } from "../notifications.ts";

const WAIT_MS = 45_000;

/** A wrong address or password is the caller's to mend; the rest are the BMC's faults. */
const STATUS_OF: Record<FailureKind, number> = { refused: 400, denied: 400, unreachable: 503, failed: 502 };

export async function askBmc<Name extends CommandName>(
  context: Context,
  found: Found,
  name: Name,
  args: CommandArgs<Name>,
) {
  const bridge = requireBridgeOf(found.node, found.bridges);
  const envelope = { bridge: bridge.uuid, node: found.node.uuid, id: crypto.randomUUID(), waitMs: WAIT_MS };
  const delivery = await sendCommand(context, envelope, name, args);
  if (delivery.status === "done") return delivery.value;
  if (delivery.status === "failed") throw new ApiError(STATUS_OF[delivery.kind], delivery.message);
  if (delivery.status === "busy")
    throw unavailable(
      `Bridge ${bridge.name} is not keeping up with its commands. Check its log, and try again.`,
    );
  throw unavailable(
    delivery.status === "away"
      ? `Bridge ${bridge.name} lost its connection. Check that rackwire-bridge is running, and try again.`
      : `The BMC did not answer within ${WAIT_MS / 1000} s. Check the BMC, and the log of bridge ${bridge.name}.`,
  );
}

/** For a change to the machine that the node's record does not hold. */
export async function logChange(context: Context, { node }: Found, type: string, payload?: JsonObject) {
  const entries = [nodeEntry(`rackwire.node.${type}`, node, payload)];
  await change(context, async () => ({ writes: [], entries, result: undefined }));
}
