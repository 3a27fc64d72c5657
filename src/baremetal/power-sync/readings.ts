/** What follows from a power reading that disagrees with the record. */

import type { Power } from "../../bridges/protocol/commands.ts";
import { ON_SITE_FEATURE, type Reading, type Verdicts } from "../../bridges/protocol/roster.ts";
import type { Bridge } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { isObserving } from "../../epoch/interface.ts";
import type { Draft } from "../nodes/draft.ts";
import type { PowerState } from "../nodes/store.ts";
import { forgetAgent } from "../ramdisk/session.ts";
import { POWER_FAILURE, recordedPower, watchOf } from "./roster.ts";
import { changeUnlocked } from "./unlocked.ts";

const HISTORY = "monitoring";

export function correctPower(draft: Draft, power_state: PowerState | null): void {
  const from_power = draft.node.power_state;
  if (from_power === power_state) return;
  draft.set({ power_state });
  if (power_state !== "power on" && !draft.node.work) forgetAgent(draft);
  draft.note("baremetal.node.power_state_corrected.success", { from_power });
}

function fault(draft: Draft, found: PowerState | null, message: string): void {
  draft.recordError(HISTORY, message);
  draft.set({ maintenance: true, maintenance_reason: draft.node.last_error, fault: POWER_FAILURE });
  correctPower(draft, found);
  draft.note("baremetal.node.maintenance_set.end", { maintenance_reason: message });
}

function recover(draft: Draft, found: PowerState): void {
  const { last_error, maintenance_reason } = draft.node;
  if (last_error === maintenance_reason) draft.set({ last_error: null });
  draft.set({ maintenance: false, maintenance_reason: null, fault: null });
  correctPower(draft, found);
  draft.record(HISTORY, `The BMC answers again, with ${found}. The node has left maintenance.`);
  draft.note("baremetal.node.maintenance_set.end", { maintenance_reason: null });
}

/** Why the found state is recorded, where the recorded one would be forced. */
function reasonToYield({ node, settings, bridges }: Draft): string | undefined {
  if (!settings.power_sync_force) return "the setting power_sync_force is off";
  if (node.disable_power_off) return "the node has disable_power_off";
  const away = bridges.find(
    (each) =>
      each.conductor_group === node.conductor_group &&
      !each.connected &&
      each.features.includes(ON_SITE_FEATURE),
  );
  return away && `bridge ${away.name} is away, and an operator on site may have changed it there`;
}

/** Returns the state to put the machine back in, if any. */
function judge(
  draft: Draft,
  bridge: Bridge,
  { found, misses }: Reading,
  observing: boolean,
): Power | undefined {
  const { node, settings } = draft;
  const watch = watchOf(node, bridge, draft.bridges);
  if (!watch || settings.power_sync_interval_seconds === 0) return undefined;
  // Maintenance stays as it was restored or imported.
  if (observing && ("cause" in found || watch === "recovery")) return undefined;
  const exhausted = misses > settings.power_sync_max_retries;
  if ("cause" in found) {
    if (watch === "change" && exhausted)
      fault(
        draft,
        null,
        `Power sync could not read the power state, ${misses} times in a row: ${found.cause}`,
      );
    return undefined;
  }

  if (found.health !== undefined && found.health !== node.health) {
    draft.set({ health: found.health });
    if (node.health !== null || found.health !== "OK")
      draft.record(HISTORY, `The hardware's health is ${found.health ?? "unknown"}.`);
    draft.note("rackwire.node.health", { health: found.health });
  }
  const state: PowerState = `power ${found.power}`;
  const reason = reasonToYield(draft);
  if (watch === "recovery") recover(draft, state);
  else if (state === node.power_state) return undefined;
  else if (node.power_state === null) correctPower(draft, state);
  else if (reason) {
    draft.record(HISTORY, `Power sync found ${state} and recorded it, since ${reason}.`);
    correctPower(draft, state);
  } else if (observing) return undefined;
  else if (exhausted) {
    const message = `Power sync found ${state} in place of ${node.power_state}, ${misses} times in a row. Check the machine's power supplies and the BMC's event log.`;
    fault(draft, state, message);
  } else {
    draft.record(HISTORY, `Power sync found ${state}, and is restoring ${node.power_state}.`);
    forgetAgent(draft);
    draft.note("rackwire.node.power_restore", { found: state });
    return recordedPower(node) ?? undefined;
  }
  return undefined;
}

export async function judgeReadings(
  context: Context,
  bridge: Bridge,
  readings: Reading[],
): Promise<Verdicts> {
  const byNode = new Map(readings.map((reading) => [reading.node, reading]));
  const observing = await isObserving(context.db);
  const judged = await changeUnlocked(context, bridge, [...byNode.keys()], (draft) => {
    const { uuid: node, revision } = draft.node;
    const reading = byNode.get(node);
    // Every power change moves the revision, so this reading may be older than one.
    if (revision !== reading?.revision) return { outdated: { node, revision } };
    const power = judge(draft, bridge, reading, observing);
    return { restore: power && { node, power } };
  });
  const restore = judged.flatMap((each) => each.restore ?? []);
  return {
    // An import may have begun since, and these may be its nodes.
    restore: restore.length > 0 && (await isObserving(context.db)) ? [] : restore,
    outdated: judged.flatMap(({ outdated }) => outdated ?? []),
  };
}
