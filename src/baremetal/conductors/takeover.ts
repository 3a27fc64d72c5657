/** When a bridge stays away, another of its group takes over its running work. With none there, the work waits. */
import { raiseFence } from "../../bridges/fencing.ts";
import { type Bridge, bridges } from "../../bridges/store.ts";
import { sendCommand } from "../../bridges/tunnel.ts";
import type { Context } from "../../context.ts";
import { commandId, currentStep } from "../../work/plan.ts";
import { changeNode, type Draft, type NodeHost } from "../nodes/draft.ts";
import type { World } from "../nodes/world.ts";
import { replanWork, stepFailed } from "../provision/progress.ts";
import { titleOf } from "../provision/steps/catalogue.ts";
import type { NodeWork } from "../provision/stored-work.ts";
import { bridgeOf, candidatesFor } from "./placement.ts";
import { type Pending, stepsAfterTakeover } from "./takeover-plan.ts";

const PROBE_WAIT_MS = 2000;

/**
 * The heir must have been there for a whole grace period too. After an outage that all shared, the first
 * to return would otherwise take the work of those that are about to.
 */
function heirOf({ node, bridges: all, settings }: World, lost: Bridge): Bridge | undefined {
  const since = Date.now() - settings.bridge_takeover_seconds * 1000;
  if (lost.connected || (lost.disconnected_at ?? 0) > since) return undefined;
  // A connected bridge's row was last written when it arrived.
  return candidatesFor(node, all).find(
    (each) => (each.updated_at ?? 0) <= since && (each.netboot || !lost.netboot),
  );
}

function handOver(draft: Draft, work: NodeWork, heir: Bridge, pending: Pending | undefined) {
  const lost = bridgeOf(draft.node, draft.bridges);
  const step = currentStep(work);
  if (!lost || !step || heirOf(draft, lost)?.uuid !== heir.uuid) return undefined;
  // The guard keeps a bridge from returning between this change and the fence that it must find.
  draft.writes.push(bridges.unchanged(lost), raiseFence(lost.uuid, draft.node.uuid));
  draft.set({ work_bridge: heir.uuid });
  draft.record(
    "takeover",
    `Bridge ${heir.name} took over at ${titleOf(step)}, since bridge ${lost.name} stayed away.`,
  );
  draft.note("rackwire.node.takeover", { work: work.id, from: lost.name, to: heir.name });
  const steps = stepsAfterTakeover(draft, work, pending);
  if (steps) return replanWork(draft, work, steps);
  const cause =
    `Bridge ${lost.name} was lost, and bridge ${heir.name} cannot go on without repeating a step that is not ` +
    "safe to repeat. Check what the machine has done, then try again.";
  return stepFailed(draft, work, step, cause);
}

/** Whether the work has moved on. */
export async function takeOver(
  context: Context,
  host: NodeHost,
  { world, work, bridge }: { world: World; work: NodeWork; bridge: Bridge },
  pending: Pending | undefined,
): Promise<boolean> {
  const heir = heirOf(world, bridge);
  if (!heir) return false;
  // The record may still show a bridge whose tunnel went silent together with the other's.
  const probe = { bridge: heir.uuid, node: host.uuid, id: crypto.randomUUID(), waitMs: PROBE_WAIT_MS };
  const working = { ...context, ...work.origin };
  if ((await sendCommand(working, probe, "commands.cancel", {})).status !== "done") return false;
  const { node } = await changeNode(working, host, (draft) => {
    const latest = draft.node.work;
    return latest && commandId(latest) === commandId(work)
      ? handOver(draft, latest, heir, pending)
      : undefined;
  });
  return node.work_bridge !== bridge.uuid;
}
