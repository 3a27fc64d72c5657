/** A fault that needs a message to strike waits here for one, so that a fault which hit nothing is never counted. */

/** Where the Worker takes orders for its database, which wait in the same way. */
export const ORDER_PATH = "/faults/database";
export const TRAP_MS = 2000;

export class Traps {
  readonly #laid = new Set();

  /** Resolves with whether something that `matches` came by the point in time. `how` goes to whoever springs it. */
  lay(point, matches = (_victim) => true, how = {}) {
    return new Promise((resolve) => {
      const end = (hasStruck) => {
        clearTimeout(timer);
        this.#laid.delete(trap);
        resolve(hasStruck);
      };
      const trap = { point, matches, how, end };
      const timer = setTimeout(end, TRAP_MS, false);
      this.#laid.add(trap);
    });
  }

  /** If it gives anything, the fault has been counted, and the caller must carry it out. */
  spring(point, victim = undefined) {
    const trap = [...this.#laid].find((each) => each.point === point && each.matches(victim));
    trap?.end(true);
    return trap?.how;
  }
}
