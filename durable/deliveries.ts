/** Matches a bridge's results to the commands that wait for them. */
import type { Delivery } from "../src/bridges/tunnel.ts";
import { write } from "./outflow.ts";

const TRANSIT_ALLOWANCE_MS = 5000;

type Waiter = (delivery: Delivery<unknown>) => void;

export class Deliveries {
  /** By the command's id. */
  readonly #waiting = new Map<string, Set<Waiter>>();

  send(socket: WebSocket, id: string, frame: string, waitMs: number): Promise<Delivery<unknown>> {
    return new Promise((resolve) => {
      const waiters = this.#waiting.get(id) ?? new Set();
      const waiter: Waiter = (outcome) => {
        clearTimeout(timer);
        waiters.delete(waiter);
        if (waiters.size === 0) this.#waiting.delete(id);
        resolve(outcome);
      };
      const timer = setTimeout(() => waiter({ status: "running" }), waitMs + TRANSIT_ALLOWANCE_MS);
      this.#waiting.set(id, waiters.add(waiter));
      try {
        write(socket, frame);
      } catch {
        waiter({ status: "away" });
      }
    });
  }

  settle(id: string, delivery: Delivery<unknown>): void {
    for (const waiter of this.#waiting.get(id) ?? []) waiter(delivery);
  }

  abandonAll(): void {
    for (const id of this.#waiting.keys()) this.settle(id, { status: "away" });
  }
}
