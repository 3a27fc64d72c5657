import type { Bridge } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { ApiError } from "../../errors.ts";
import { changeNode, type Draft } from "../nodes/draft.ts";

/**
 * Changes a node on a bridge's word, without the node's object: nobody waits for it, and the guard on the
 * node's revision keeps it from overwriting anything. The rule must start no work. Undefined if the node is gone.
 */
export async function changeUnlocked<Result>(
  context: Context,
  bridge: Bridge,
  uuid: string,
  rule: (draft: Draft) => Result | Promise<Result>,
): Promise<Result | undefined> {
  const host = {
    uuid,
    exclusively: <Value>(work: () => Promise<Value>) => work(),
    armAlarm: () => Promise.reject(new Error("Work cannot start without the node's object")),
    wake: () => undefined,
  };
  try {
    return (await changeNode({ ...context, actor: `bridge:${bridge.name}` }, host, rule)).result;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  }
}
