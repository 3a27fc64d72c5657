/** Records when a bridge comes and goes. Heartbeats stay out of D1; only the changes are written. */
import type { Entry } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import { change } from "../db/change.ts";
import type { Hello } from "./protocol/tunnel.ts";
import { type Bridge, bridgeByUuid, bridges } from "./store.ts";

/** A clock that stands still while the bridge is away. Deadlines are set on it, so an outage fails no work. */
export function bridgeClock(bridge: Bridge, now = Date.now()): number {
  return (bridge.connected ? now : (bridge.disconnected_at ?? now)) - bridge.away_ms;
}

export const bridgeEntry = (action: string, bridge: Bridge): Entry => ({
  type: `rackwire.bridge.${action}`,
  resourceId: bridge.uuid,
  payload: { name: bridge.name, conductor_group: bridge.conductor_group },
});

/**
 * Returns the bridge, or undefined if its credential is no longer good. `lastSeen` dates an absence
 * that went unrecorded, because the control plane itself was down.
 */
export function recordArrival(
  context: Context,
  credential: { uuid: string; tokenHash: string },
  hello: Hello,
  lastSeen: number | undefined,
): Promise<Bridge | undefined> {
  return change<Bridge | undefined>(context, async () => {
    const bridge = await context.db.get(bridgeByUuid(credential.uuid));
    if (bridge?.token_hash !== credential.tokenHash) return { writes: [], entries: [], result: undefined };
    const now = Date.now();
    const awaySince = (bridge.connected ? lastSeen : bridge.disconnected_at) ?? now;
    const { row, writes } = bridges.update(bridge, {
      software: hello.software,
      hardware_types: hello.hardwareTypes,
      netboot: hello.netboot ?? null,
      features: hello.features ?? [],
      connected: true,
      disconnected_at: null,
      away_ms: bridge.away_ms + Math.max(0, now - awaySince),
    });
    return { writes, entries: [bridgeEntry("connect", row)], result: row };
  });
}

export function recordDeparture(context: Context, uuid: string, lastSeen: number): Promise<void> {
  return change(context, async () => {
    const bridge = await context.db.get(bridgeByUuid(uuid));
    if (!bridge?.connected) return { writes: [], entries: [], result: undefined };
    const { row, writes } = bridges.update(bridge, { connected: false, disconnected_at: lastSeen });
    return { writes, entries: [bridgeEntry("disconnect", row)], result: undefined };
  });
}
