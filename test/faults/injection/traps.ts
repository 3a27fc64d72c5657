/** A fault that needs a message to strike waits here for one, so that a fault which hit nothing is never counted. */

/** Where the Worker takes orders for its database, which wait in the same way. */
export const ORDER_PATH = "/faults/database";
export const TRAP_MS = 2000;

export class Traps {
  readonly #laid = new Set();

  /** Resolves with whether something that `matches` came by the point in time, and was hit. */
  lay(point, matches = (_victim) => true, ms = 0) {
    return new Promise((resolve) => {
      const end = (hasHit) => {
        clearTimeout(timer);
        this.#laid.delete(trap);
        resolve(hasHit);
      };
      const trap = { point, matches, ms, end };
      const timer = setTimeout(end, TRAP_MS, false);
      this.#laid.add(trap);
    });
  }

  /** Whether a trap has caught the victim. `harm` then gets the trap's time, and says whether it has hit. */
  spring(point, victim = undefined, harm = async (_ms) => true) {
    const trap = [...this.#laid].find((each) => each.point === point && each.matches(victim));
    trap?.end(harm(trap.ms));
    return trap !== undefined;
  }
}
