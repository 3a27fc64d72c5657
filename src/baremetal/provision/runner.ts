/** One turn of a node's work: run the current step without the lock, then take the lock to record how it ended. */

import { bridgeClock } from "../../bridges/presence.ts";
import { type Bridge, bridgeByUuid } from "../../bridges/store.ts";
import { bridgeObject, sendCommand } from "../../bridges/tunnel.ts";
import { type Context, logFault } from "../../context.ts";
import { HELD_MS, isObserving } from "../../epoch/interface.ts";
import { ApiError, invalid, isInterruption } from "../../errors.ts";
import type { Turn } from "../../work/driver.ts";
import { NotYet } from "../../work/driver.ts";
import { commandId, currentStep } from "../../work/plan.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { takeOver } from "../conductors/takeover.ts";
import type { Pending } from "../conductors/takeover-plan.ts";
import { changeNode, type NodeHost } from "../nodes/draft.ts";
import { readWorld, type World } from "../nodes/world.ts";
import { stepFailed, stepSucceeded } from "./progress.ts";
import { stepFor } from "./steps/catalogue.ts";
import type { StepContext, StepResult } from "./steps/step.ts";
import type { NodeStep, NodeWork } from "./stored-work.ts";

/** A slower command reports its end. Keeping this short lets an abort take effect soon. */
const COMMAND_WAIT_MS = 2000;
/** A waiting step looks again this often, in case a report was lost. */
const LONGEST_SLEEP_MS = 30_000;

type Ending = { result: StepResult } | { cause: string };

interface Running {
  world: World;
  work: NodeWork;
  step: NodeStep;
  bridge: Bridge;
  /** Set by `attempt`. */
  pending?: Pending;
}

async function attempt(context: Context, running: Running): Promise<Ending | undefined> {
  const { world, work, step, bridge } = running;
  const envelope = {
    bridge: bridge.uuid,
    node: world.node.uuid,
    id: commandId(work),
    waitMs: COMMAND_WAIT_MS,
  };
  const command: StepContext["command"] = async (name, args) => {
    running.pending = { name, args };
    const delivery = await sendCommand({ ...context, ...work.origin }, envelope, name, args);
    if (delivery.status === "done") return delivery.value;
    throw delivery.status === "failed" ? invalid(delivery.message) : new NotYet();
  };
  try {
    return { result: await stepFor(step).run({ ...context, ...work.origin, ...world, command }, step) };
  } catch (error) {
    if (error instanceof ApiError) return { cause: error.message };
    // The driver tries again soon, and the deadline is not looked at meanwhile.
    if (isInterruption(error)) throw error;
    // Most likely the platform's passing fault. If it is a bug, the deadline still ends the step.
    if (!(error instanceof NotYet)) logFault(work.origin, error);
    return undefined;
  }
}

/** Milliseconds until the deadline, which cannot pass while the bridge is away. */
async function timeLeft(context: Context, { work, bridge }: Running): Promise<number> {
  const left = (now: Bridge | undefined) =>
    now?.connected ? work.deadline - bridgeClock(now) : LONGEST_SLEEP_MS;
  if (left(bridge) > 0) return left(bridge);
  // After a crash of the control plane, the record still shows a connection that is gone.
  await bridgeObject(context.env, bridge.uuid).review(bridge.uuid);
  return left(await context.db.get(bridgeByUuid(bridge.uuid)));
}

async function runStep(context: Context, running: Running): Promise<Ending | number> {
  const ending = await attempt(context, running);
  if (ending) return ending;
  const left = await timeLeft(context, running);
  // Nothing wakes a node when its bridge leaves, so it looks again within the grace period.
  if (left > 0)
    return Math.min(left, LONGEST_SLEEP_MS, running.world.settings.bridge_takeover_seconds * 1000);
  const step = stepFor(running.step);
  if (step.endsAtDeadline) return { result: {} };
  const { world } = running;
  const advice = typeof step.timeoutAdvice === "string" ? step.timeoutAdvice : step.timeoutAdvice(world);
  return { cause: `Timeout reached after ${step.timeoutSeconds(world.settings, running.step)} s. ${advice}` };
}

export async function takeTurn(context: Context, host: NodeHost): Promise<Turn> {
  const [world, observing] = await Promise.all([readWorld(context.db, host.uuid), isObserving(context.db)]);
  const work = world?.node.work;
  const step = work && currentStep(work);
  if (!world || !work || !step) return "idle";
  if (observing) return HELD_MS;

  const bridge = bridgeOf(world.node, world.bridges);
  const running: Running | undefined = bridge && { world, work, step, bridge };
  const ending = running
    ? await runStep(context, running)
    : {
        cause:
          "The bridge that was doing the work has been revoked. Check the machine's state, then try again.",
      };
  // Observing began during the step, and may be why it failed. It runs again afterwards.
  if ((typeof ending === "number" || "cause" in ending) && (await isObserving(context.db))) return HELD_MS;
  if (typeof ending === "number")
    return running && (await takeOver(context, host, running, running.pending)) ? "next" : ending;

  const record = (how: Ending) =>
    changeNode({ ...context, ...work.origin }, host, (draft) => {
      const latest = draft.node.work;
      // An abort or an undeploy has overtaken the step.
      if (!latest || commandId(latest) !== commandId(work)) return;
      if ("result" in how) return stepSucceeded(draft, latest, step, how.result);
      return stepFailed(draft, latest, step, how.cause);
    });
  await record(ending).catch((error) => {
    // What the record refuses, such as a duplicate or a row that is too large, it would refuse for ever.
    const isRefusal =
      error instanceof ApiError ? error.status < 500 : /UNIQUE constraint/.test(String(error));
    if (!isRefusal) throw error;
    return record({ cause: `The step's outcome could not be recorded: ${error.message}` });
  });
  return "next";
}
