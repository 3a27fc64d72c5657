/** Records when a bridge comes and goes. Heartbeats stay out of D1; only the changes are written. */

import type { SQL } from "drizzle-orm";
import type { Entry } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import { change } from "../db/change.ts";
import { latestEpoch } from "../epoch/interface.ts";
import type { Hello } from "./protocol/tunnel.ts";
import { type Bridge, bridgeByUuid, bridges, recentMachineBridges } from "./store.ts";

/** A clock that stands still while the bridge is away. Deadlines are set on it, so an outage fails no work. */
export function bridgeClock(bridge: Bridge, now = Date.now()): number {
  return (bridge.connected ? now : (bridge.disconnected_at ?? now)) - bridge.away_ms;
}

/** Sets the bridge's clock back to where it stood when observing began, so that no deadline has run out since. */
export function skipObserved(bridge: Bridge, beganAt: number): SQL[] {
  const stoppedAt = bridge.connected ? Date.now() : (bridge.disconnected_at ?? beganAt);
  return bridges.update(bridge, { away_ms: bridge.away_ms + Math.max(0, stoppedAt - beganAt) }).writes;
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
    const [bridge, epoch] = await context.db.read(bridgeByUuid(credential.uuid), latestEpoch());
    if (bridge?.token_hash !== credential.tokenHash) return { writes: [], entries: [], result: undefined };
    // The time of observing is left to `skipObserved`.
    const now = epoch?.resumed_at === null ? epoch.began_at : Date.now();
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
  }).finally(recentMachineBridges.forget);
}

export function recordDeparture(context: Context, uuid: string, lastSeen: number): Promise<void> {
  return change(context, async () => {
    const bridge = await context.db.get(bridgeByUuid(uuid));
    if (!bridge?.connected) return { writes: [], entries: [], result: undefined };
    const { row, writes } = bridges.update(bridge, { connected: false, disconnected_at: lastSeen });
    return { writes, entries: [bridgeEntry("disconnect", row)], result: undefined };
  }).finally(recentMachineBridges.forget);
}
