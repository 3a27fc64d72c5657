/** Leaves a BMC alone between commands: briefly as a rule, and as long as upstream does once it has struggled. */
import { setTimeout as sleep } from "node:timers/promises";

export interface Gaps {
  usualMs: number;
  strainedMs: number;
}

const STRAIN_LASTS_MS = 10 * 60_000;

export class Pacing {
  readonly #gaps: Gaps;
  readonly #bmcs = new Map<string, { readyAt: number; strainedUntil: number }>();

  constructor(gaps: Gaps = { usualMs: 500, strainedMs: 5_000 }) {
    this.#gaps = gaps;
  }

  async wait(bmc: string, signal: AbortSignal): Promise<void> {
    const leftMs = (this.#bmcs.get(bmc)?.readyAt ?? 0) - performance.now();
    if (leftMs > 0) await sleep(leftMs, undefined, { signal });
  }

  ended(bmc: string, struggled: boolean): void {
    const now = performance.now();
    const strainedUntil = struggled ? now + STRAIN_LASTS_MS : (this.#bmcs.get(bmc)?.strainedUntil ?? 0);
    const { usualMs, strainedMs } = this.#gaps;
    this.#bmcs.set(bmc, { readyAt: now + (now < strainedUntil ? strainedMs : usualMs), strainedUntil });
  }
}
