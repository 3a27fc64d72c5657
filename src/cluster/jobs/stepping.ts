/** One turn of a running opcode: run its current step, then record how that ended. */

import type { HostCommandName } from "../../bridges/protocol/commands.ts";
import { sendCommand } from "../../bridges/tunnel.ts";
import type { Context } from "../../context.ts";
import { HELD_MS, isObserving, latestEpoch } from "../../epoch/interface.ts";
import { observe } from "../../metrics/recording.ts";
import { NotYet, type Turn } from "../../work/driver.ts";
import { afterFailure, afterSuccess, commandId, currentStep } from "../../work/plan.ts";
import { stepFor } from "../catalogue.ts";
import type { Cluster } from "../config/store.ts";
import { execFailed } from "../conventions/errors.ts";
import type { Changes } from "../conventions/record.ts";
import { type HostArgs, type Line, lineTo, sendToHost } from "../hosts/calling.ts";
import { chores } from "../hosts/store.ts";
import { failureOf } from "./beginning.ts";
import type { JobHost } from "./host.ts";
import { inputWithSecrets } from "./new-job.ts";
import { moveJob, opEnded, withLog } from "./progress.ts";
import type { StepContext, StepResult } from "./step.ts";
import { type Job, jobNumbered } from "./store.ts";
import type { JobWork, Op, PlannedStep } from "./stored-work.ts";

/** A slower command reports its end. */
const COMMAND_WAIT_MS = 2000;
/** A waiting step looks again this often, in case a report was lost or its node was set offline. */
const LOOK_AGAIN_MS = 5000;
const USUAL_TIMEOUT_SECONDS = 600;

export interface Running {
  job: Job;
  op: Op;
  work: JobWork;
  cluster: Cluster;
}

/** One run of a step, with what it has to say for itself. */
class Attempt {
  readonly lines: string[] = [];
  readonly postponed: NonNullable<Changes["writes"]> = [];
  readonly context: StepContext;
  /** The host that it waits for. */
  awaited: Line | undefined;

  constructor(context: Context, { job, op, work, cluster }: Running) {
    const send = async <Name extends HostCommandName>(line: Line, name: Name, args: HostArgs<Name>) => {
      const { node, bridge } = line;
      if (!bridge) throw execFailed(`The bridge of node ${node.name} has been revoked`);
      const order = { id: commandId(work), subject: work.id, waitMs: COMMAND_WAIT_MS };
      const delivery = await sendToHost(context, node, order, name, args);
      if (delivery.status === "done") return delivery.value;
      if (delivery.status === "failed") throw execFailed(`Node ${node.name}: ${delivery.message}`);
      if (delivery.status === "away" && node.offline) throw execFailed(`Node ${node.name} is offline`);
      this.awaited = { node, bridge: { ...bridge, connected: delivery.status !== "away" } };
      throw new NotYet();
    };
    this.context = {
      ...context,
      cluster,
      log: (message) => this.lines.push(message),
      params: () => inputWithSecrets(context, job, op),
      async command(uuid, name, args, options) {
        const line = await lineTo(context, uuid);
        if (line.node.offline && !options) throw execFailed(`Node ${line.node.name} is offline`);
        return send(line, name, args);
      },
      commandOrLater: async (uuid, command, args) => {
        const line = await lineTo(context, uuid);
        if (!line.node.offline) return send(line, command, args);
        this.lines.push(` - WARNING: Node ${line.node.name} is offline: ${command} waits for its return`);
        this.postponed.push(
          chores.insert(chores.build({ uuid: crypto.randomUUID(), node: uuid, command, args })),
        );
        return undefined;
      },
    };
  }
}

/** Fails the step if its time is up, which it cannot be while its host is away. */
async function checkDeadline(
  context: Context,
  work: JobWork,
  planned: PlannedStep,
  awaited: Line | undefined,
) {
  const bridge = awaited?.bridge;
  if (bridge?.connected === false) return;
  const seconds = stepFor(planned.name).timeoutSeconds?.(planned.args) ?? USUAL_TIMEOUT_SECONDS;
  if (Date.now() - Math.max(work.stepStartedAt, bridge?.updated_at ?? 0) < seconds * 1000) return;
  const epoch = await context.db.get(latestEpoch());
  if (Date.now() - (epoch?.resumed_at ?? 0) < seconds * 1000) return;
  if (bridge) {
    const envelope = { bridge: bridge.uuid, node: work.id, id: `${commandId(work)}.cancel`, waitMs: 30_000 };
    await sendCommand(context, envelope, "commands.cancel", {});
  }
  throw execFailed(`Timeout reached after ${seconds} s in ${planned.name}`);
}

const undoing = (work: JobWork, planned: PlannedStep): PlannedStep[] =>
  work.failure ? [] : [...(stepFor(planned.name).undo?.(planned.args) ?? []), ...work.undo];

function advanced(job: Job, work: JobWork): Job {
  if (currentStep(work)) return { ...job, work: { ...work, stepStartedAt: Date.now() } };
  return work.failure
    ? opEnded(job, "error", execFailed(work.failure.message).encoded)
    : opEnded(job, "success", work.result);
}

const succeeded = (work: JobWork, planned: PlannedStep, ending: StepResult): JobWork => ({
  ...afterSuccess(work, ending.discovered),
  undo: ending.undo ?? undoing(work, planned),
  result: ending.result ?? work.result,
});

export async function takeStep(context: Context, host: JobHost, running: Running): Promise<Turn> {
  const { work } = running;
  const planned = currentStep(work);
  if (!planned) throw new Error("Work with no step left was stored");
  const attempt = new Attempt(context, running);
  const record = (next: JobWork, apply?: StepResult["apply"]) =>
    host.commit(context, async () => {
      const job = (await context.db.get(jobNumbered(host.number))) ?? running.job;
      // An earlier try, whose outcome was unclear, has recorded this step.
      if (!job.work || commandId(job.work) !== commandId(work))
        return { writes: [], entries: [], result: job };
      const changes = await apply?.();
      return moveJob(job, advanced(withLog(job, attempt.lines), next), changes, {
        writes: attempt.postponed,
      });
    });

  let outcome = "success";
  try {
    const ending = await stepFor(planned.name)
      .run(attempt.context, planned.args)
      .catch(async (error) => {
        if (!(error instanceof NotYet)) throw error;
        await checkDeadline(context, work, planned, attempt.awaited);
      });
    if (!ending) return LOOK_AGAIN_MS;
    await record(succeeded(work, planned, ending), ending.apply);
  } catch (error) {
    // Observing began during the step, and may be why it failed. It runs again afterwards.
    if (await isObserving(context.db)) return HELD_MS;
    await record(afterFailure(work, failureOf(context, error).message, undoing(work, planned)));
    outcome = "error";
  }
  const labels = { opcode: work.kind, step: planned.name, outcome };
  observe(context, "rackwire_cluster_step_duration_seconds", labels, work.stepStartedAt);
  return "next";
}
