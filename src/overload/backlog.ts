/** Bounds the calls that wait in one Durable Object, which every isolate can send to. */
import { shed } from "./refusal.ts";

export const MOST_WAITING = 2500;
export const MOST_WAITING_CHARACTERS = 32_000_000;

export class Backlog {
  readonly #owner: string;
  #calls = 0;
  #characters = 0;

  /** `owner` is as in "this node". */
  constructor(owner: string) {
    this.#owner = owner;
  }

  get isFull(): boolean {
    return this.#calls >= MOST_WAITING || this.#characters >= MOST_WAITING_CHARACTERS;
  }

  /** Rejects with a 503, and does not call `work`, if there is no room for the request. */
  async run<Result>(request: string, work: () => Promise<Result>): Promise<Result> {
    if (this.isFull) throw shed(503, `Too many requests are waiting for ${this.#owner}.`);
    this.#calls++;
    this.#characters += request.length;
    try {
      return await work();
    } finally {
      this.#calls--;
      this.#characters -= request.length;
    }
  }
}
