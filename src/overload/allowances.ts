/** A token bucket for each sender. */

/** A sender that has rested may spend this many seconds' worth at once. */
const BURST_SECONDS = 10;
export const MOST_SENDERS = 10_000;

export class Allowances {
  readonly #buckets = new Map<string, { left: number; at: number }>();

  get size(): number {
    return this.#buckets.size;
  }

  /** False if the sender has none left. A refusal costs it nothing. */
  take(sender: string, perSecond: number, now: number): boolean {
    const full = perSecond * BURST_SECONDS;
    let bucket = this.#buckets.get(sender);
    if (!bucket) {
      // To be forgotten only gives a sender a full bucket.
      if (this.#buckets.size >= MOST_SENDERS) this.#buckets.clear();
      bucket = { left: full, at: now };
      this.#buckets.set(sender, bucket);
    }
    bucket.left = Math.min(full, bucket.left + (Math.max(0, now - bucket.at) * perSecond) / 1000);
    bucket.at = now;
    if (bucket.left < 1) return false;
    bucket.left--;
    return true;
  }
}
