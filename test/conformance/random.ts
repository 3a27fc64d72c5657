import { createHash } from "node:crypto";

/** Choices that a seed repeats. */
export class Random {
  readonly #seed: string;
  #drawn = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** At most 64 digits. */
  hex(digits: number): string {
    return createHash("sha256")
      .update(`${this.#seed} ${this.#drawn++}`)
      .digest("hex")
      .slice(0, digits);
  }

  between(least: number, most: number): number {
    return least + (Number.parseInt(this.hex(8), 16) % (most - least + 1));
  }

  some<Item>(items: readonly Item[], count: number): Item[] {
    const left = [...items];
    const length = Math.min(count, items.length);
    return Array.from({ length }).flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    // The index is within the list.
    return items[this.between(0, items.length - 1)] as Item;
  }

  uuid(): string {
    return `${this.hex(8)}-${this.hex(4)}-4${this.hex(3)}-a${this.hex(3)}-${this.hex(12)}`;
  }
}
