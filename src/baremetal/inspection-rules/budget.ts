/** What the rules of one inspection may use. Work is counted, since a Worker's clock stands still while it computes. */
import { invalid } from "../../errors.ts";

const LIMITS = {
  operations: 20_000,
  "characters of text": 8_000_000,
  "characters of stored values": 500_000,
  "steps of regular expressions": 50_000_000,
  "log messages": 50,
  "API calls": 10,
};

export class Budget {
  readonly #left = { ...LIMITS };

  spend(kind: keyof typeof LIMITS, amount = 1): void {
    this.#left[kind] -= amount;
    if (this.#left[kind] < 0)
      throw invalid(`One inspection's rules may use at most ${LIMITS[kind]} ${kind}.`);
  }
}
