/** Wakes nodes from outside their own objects. Each also has its alarm, so a wake that is lost only costs time. */
import type { Context } from "../../context.ts";
import { isAmong } from "../../resources/page.ts";
import { nodeObject } from "../nodes/object.ts";
import { nodes, nodesQuietSince, nodesWaitingOn } from "../nodes/store.ts";

/** Well under the platform's limit on calls from one invocation. */
const MOST_WAKES = 400;
const QUIET_MS = 30_000;

async function wake({ env }: Context, uuids: string[]): Promise<number> {
  const wakes = await Promise.allSettled(uuids.map((uuid) => nodeObject(env, uuid).wake(uuid)));
  return wakes.filter((each) => each.status === "fulfilled").length;
}

/** For work whose alarm the platform has lost or given up on. Returns how many nodes it woke. */
export async function wakeQuietNodes(context: Context): Promise<number> {
  return wake(context, await context.db.get(nodesQuietSince(Date.now() - QUIET_MS, MOST_WAKES)));
}

/** As many as one invocation may. The others' alarms follow. */
export async function wakeBusyNodes(context: Context): Promise<number> {
  return wake(context, await context.db.get(nodesQuietSince(Number.MAX_SAFE_INTEGER, MOST_WAKES)));
}

/** Only nodes whose work is tied to this bridge, whichever it names. */
export async function wakeNodesOf(context: Context, bridge: string, named?: string[]): Promise<number> {
  const among = named && isAmong(nodes.table.uuid, named);
  return wake(context, await context.db.get(nodesWaitingOn(bridge, MOST_WAKES, among)));
}
