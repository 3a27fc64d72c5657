/** What an isolate remembers about credentials that are slow to check. They are held only as digests. */
import { sha256 } from "./bytes.ts";

const MOST_REMEMBERED = 2000;

export class RecentChecks<Outcome> {
  // Only finished outcomes are kept: the runtime does not let one request await another's I/O.
  readonly #held = new Map<string, { outcome: Outcome; startedAt: number }>();
  readonly #lifetimeMs: number;

  constructor(lifetimeMs: number) {
    this.#lifetimeMs = lifetimeMs;
  }

  /** The outcome's age counts from before `check` began. If `check` throws, nothing is remembered. */
  async outcome(secret: string, check: () => Promise<Outcome>): Promise<Outcome> {
    const digest = await sha256(secret);
    const startedAt = Date.now();
    const held = this.#held.get(digest);
    if (held && startedAt - held.startedAt < this.#lifetimeMs) return held.outcome;
    const outcome = await check();
    this.#held.delete(digest);
    this.#held.set(digest, { outcome, startedAt });
    const [oldest] = this.#held.keys();
    if (oldest && this.#held.size > MOST_REMEMBERED) this.#held.delete(oldest);
    return outcome;
  }
}
