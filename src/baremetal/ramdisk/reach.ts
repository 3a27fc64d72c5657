/**
 * Which node an agent's call is about. Lookup gives the agent's token to whoever knows a MAC address, so a call
 * counts only when the node's own bridge relays it, unless the setting `open_ramdisk_routes` says otherwise.
 */
import type { SQL } from "drizzle-orm";
import { callingBridge } from "../../bridges/credentials.ts";
import { PEER_HEADER } from "../../bridges/protocol/uplink.ts";
import type { OpenCall } from "../../http/route.ts";
import { currentSettings } from "../../settings/store.ts";
import { nodes } from "../nodes/store.ts";
import { expectsAgent, unknownNode } from "./session.ts";

/** Throws unless the node is waiting for an agent, and the caller may speak for it. */
export async function reachNode(call: OpenCall, which: SQL) {
  const bridge = await callingBridge(call, call.request);
  const settings = await currentSettings.get(call.db);
  if (!bridge && !settings.open_ramdisk_routes) throw unknownNode();
  // A machine whose addresses belong to several nodes must not be taken for one of them.
  const [node, ...others] = await call.db.get(nodes.all(which));
  if (!node || others.length > 0 || !expectsAgent({ node, settings })) throw unknownNode();
  const isOwn = node.work
    ? node.work_bridge === bridge?.uuid
    : node.conductor_group === bridge?.conductor_group;
  if (!isOwn && !settings.open_ramdisk_routes) throw unknownNode();
  const context = { ...call, actor: bridge ? `bridge:${bridge.name}` : null };
  const relay = isOwn ? bridge : undefined;
  return { node, context, relay, peer: relay ? call.request.headers.get(PEER_HEADER) : null };
}
