import { expect, test } from "vitest";
import { GUARDS } from "../../faults/guards.ts";
import { runOnce } from "./run-once.ts";

/** The faults that each guard is against. The first violation ends a run, but some are seen only at its end. */
const TRIALS = {
  addresses: { faults: 1000, only: "slow" },
  idempotency: { faults: 1000, only: "client" },
  journal: { faults: 40, only: "repeat a command" },
  "job-recovery": { faults: 1000, only: "kill", patienceMs: 60_000 },
  interruptions: { faults: 1000, only: "read at every try" },
};

test.each(Object.entries(GUARDS))(
  "a run without %s fails",
  { timeout: 1_200_000 },
  async (without, { caughtBy }) => {
    const { tally } = await runOnce({ seed: "guards", faults: 0, without, ...TRIALS[without] });
    const found = tally.violations.map(({ check, message }) => `${check}: ${message}`);
    expect(found).toContainEqual(expect.stringMatching(caughtBy));
  },
);
