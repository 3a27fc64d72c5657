/** Room in an isolate's memory, which requests wait for in turn. */
import { Occupancy } from "./occupancy.ts";
import { shed } from "./refusal.ts";

const LONGEST_WAIT_MS = 60_000;
/** The platform may have ended those ahead unseen. */
const LOOK_EVERY_MS = 1000;

export class Room {
  readonly #size: number;
  readonly #occupancy: Occupancy;
  readonly #waiting = new Set<() => void>();

  /** Whoever stays for one to two periods stops counting. */
  constructor(size: number, periodMs: number) {
    this.#size = size;
    this.#occupancy = new Occupancy(periodMs);
  }

  /** Any free room lets a request in, so that small ones cannot keep a large one out. */
  async use<Result>(amount: number, work: () => Promise<Result>, source?: string): Promise<Result> {
    if (!this.#isFull(source)) return this.#stay(amount, work, source);
    const deadline = Date.now() + LONGEST_WAIT_MS;
    let resume = () => {};
    const wake = () => resume();
    // It runs to the very end: a request that is woken by another, and has no timer, is ended as hung.
    const looking = setInterval(wake, LOOK_EVERY_MS);
    try {
      while (this.#isFull(source)) {
        if (Date.now() > deadline) throw shed(503, "Rackwire is working on too many large requests.");
        this.#waiting.add(wake);
        await new Promise<void>((resolve) => {
          resume = resolve;
        });
      }
      this.#waiting.delete(wake);
      return await this.#stay(amount, work, source);
    } finally {
      clearInterval(looking);
      this.#waiting.delete(wake);
    }
  }

  async #stay<Result>(amount: number, work: () => Promise<Result>, source?: string): Promise<Result> {
    const leave = this.#occupancy.take(amount, Date.now(), source);
    this.#callNext();
    try {
      return await work();
    } finally {
      leave();
      this.#callNext();
    }
  }

  #isFull(source?: string): boolean {
    return this.#occupancy.isFull(this.#size, Date.now(), source);
  }

  #callNext(): void {
    if (this.#waiting.size === 0 || this.#isFull()) return;
    const [wake] = this.#waiting;
    if (wake && this.#waiting.delete(wake)) wake();
  }
}
