import { setTimeout as sleep } from "node:timers/promises";

export interface BackOff {
  firstMs: number;
  maxMs: number;
}

export const RECONNECT: BackOff = { firstMs: 250, maxMs: 15_000 };

/** Doubles with each failure. The jitter keeps bridges that lost one control plane from returning together. */
export function delayAfter(failures: number, { firstMs, maxMs }: BackOff): number {
  return Math.round(Math.min(firstMs * 2 ** failures, maxMs) * (0.75 + Math.random() / 4));
}

/** A sleep that the signal ends early, without an error. */
export function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}
