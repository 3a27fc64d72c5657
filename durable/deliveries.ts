/** Matches a bridge's results to the commands that wait for them. */
import type { Delivery } from "../src/bridges/tunnel.ts";

const TRANSIT_ALLOWANCE_MS = 5000;

export class Deliveries {
  readonly #waiting = new Set<{ id: string; resolve(delivery: Delivery<unknown>): void }>();

  send(socket: WebSocket, id: string, frame: string, waitMs: number): Promise<Delivery<unknown>> {
    return new Promise((resolve) => {
      const waiter = {
        id,
        resolve: (outcome: Delivery<unknown>) => {
          clearTimeout(timer);
          this.#waiting.delete(waiter);
          resolve(outcome);
        },
      };
      const timer = setTimeout(() => waiter.resolve({ status: "running" }), waitMs + TRANSIT_ALLOWANCE_MS);
      this.#waiting.add(waiter);
      try {
        socket.send(frame);
      } catch {
        waiter.resolve({ status: "away" });
      }
    });
  }

  settle(id: string, delivery: Delivery<unknown>): void {
    for (const waiter of this.#waiting) if (waiter.id === id) waiter.resolve(delivery);
  }

  abandonAll(): void {
    for (const waiter of this.#waiting) waiter.resolve({ status: "away" });
  }
}
