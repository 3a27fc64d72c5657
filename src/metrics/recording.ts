/**
 * An isolate is one of many and may end at any time, so it holds its observations only briefly, and then adds
 * them to the one Metrics object. A batch is sent once: one that fails is lost, and none is counted twice.
 */
import type { Context } from "../context.ts";
import type { Env } from "../env.ts";
import { placed } from "../placement.ts";
import { sleep } from "../time.ts";
import { type HistogramName, type LabelsOf, type Series, seriesOf, Tally } from "./histograms.ts";

const HOLD_MS = 2000;
/** The invocation that was to send the batch may have been cut short. Another then takes over. */
const OVERDUE_MS = 10_000;

let unsent = new Tally();
let scheduledAt: number | undefined;

export const metricsObject = (env: Env) => placed(env, env.METRICS, "metrics");

export function takeUnsent(): Series[] {
  const taken = unsent.all();
  unsent = new Tally();
  return taken;
}

async function sendSoon(env: Env): Promise<void> {
  await sleep(HOLD_MS);
  scheduledAt = undefined;
  const batch = takeUnsent();
  if (batch.length > 0) await metricsObject(env).add(batch);
}

/** Counts something that began at `since` and ends now. It waits for nothing. */
export function observe<Name extends HistogramName>(
  { env, defer }: Pick<Context, "env" | "defer">,
  name: Name,
  labels: LabelsOf<Name>,
  since: number,
): void {
  const now = Date.now();
  unsent.add(seriesOf(name, labels, Math.max(0, now - since) / 1000));
  if (scheduledAt !== undefined && now - scheduledAt < OVERDUE_MS) return;
  scheduledAt = now;
  defer(sendSoon(env));
}
