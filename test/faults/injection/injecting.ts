/** Deals the faults in an order that the seed gives, and tries each until it has hit something. */
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../../conformance/random.ts";
import { FAULTS } from "./faults.ts";

const GAP_MS = 200;
const MOST_AT_ONCE = 8;

/** The kinds whose name has this text. */
export const kindsWith = (text) => Object.keys(FAULTS).filter((kind) => kind.includes(text));

/** One of each kind, if there is room, and the rest by their shares. */
export function deal(seed, count, only = "") {
  const random = new Random(`${seed} deal`);
  const kinds = kindsWith(only);
  const rest = kinds.flatMap((kind) => Array(FAULTS[kind].share - 1).fill(kind));
  const deck = random.some(kinds, count);
  while (deck.length < count) deck.push(...random.some(rest, count - deck.length));
  return random.some(deck, count);
}

async function inject(run, kind, random) {
  await run.until(`"${kind}" finds something to hit`, async () => {
    if (!(await FAULTS[kind].inject(run, random))) return false;
    run.tally.count("faults", kind);
    return true;
  });
}

export async function injectAll(run, deck) {
  const running = new Set();
  let lastKill = Promise.resolve();
  for (const [at, kind] of deck.entries()) {
    // One process is down at a time, while the other faults go on.
    if (FAULTS[kind].kills) await lastKill;
    while (running.size >= MOST_AT_ONCE) await Promise.race(running);
    if (run.tally.hasFailed) break;
    const fault = run.tally.watch(inject(run, kind, new Random(`${run.seed} fault ${at}`)));
    running.add(fault);
    void fault.then(() => running.delete(fault));
    if (FAULTS[kind].kills) lastKill = fault;
    await sleep(GAP_MS);
  }
  await Promise.all(running);
}
