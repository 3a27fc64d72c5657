/** Polls give way to commands: one that is under way at a machine or its BMC is cut short, and none begins. */
import * as v from "valibot";

const addressed = v.object({ address: v.string(), port: v.optional(v.number()) });

function placesOf(node: string, bmc: unknown): string[] {
  return v.is(addressed, bmc) ? [node, `${bmc.address.toLowerCase()} ${bmc.port}`] : [node];
}

export class Precedence {
  readonly #commandsAt = new Map<string, number>();
  readonly #polls = new Map<AbortController, string[]>();

  async command<Result>(node: string, bmc: unknown, work: () => Promise<Result>): Promise<Result> {
    const places = placesOf(node, bmc);
    for (const [poll, at] of this.#polls) if (at.some((place) => places.includes(place))) poll.abort();
    this.#count(places, 1);
    try {
      return await work();
    } finally {
      this.#count(places, -1);
    }
  }

  /** Skips the work if a command is there, and aborts its signal if one arrives. */
  async poll(node: string, bmc: unknown, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const places = placesOf(node, bmc);
    if (places.some((place) => this.#commandsAt.has(place))) return;
    const poll = new AbortController();
    this.#polls.set(poll, places);
    await work(poll.signal).finally(() => this.#polls.delete(poll));
  }

  abortPolls(): void {
    for (const poll of this.#polls.keys()) poll.abort();
  }

  #count(places: string[], step: number): void {
    for (const place of places) {
      const count = (this.#commandsAt.get(place) ?? 0) + step;
      if (count > 0) this.#commandsAt.set(place, count);
      else this.#commandsAt.delete(place);
    }
  }
}
