import { cpSync, rmSync } from "node:fs";
import { inject } from "vitest";
import { makeFaulty } from "../../faults/build.ts";
import { FaultRun } from "../../faults/run.ts";

/** A fault run on a copy of the test run's build. */
export async function runOnce({ faults, only = undefined, without = undefined, ...options }) {
  const buildDirectory = `${inject("buildDirectory")}-faults`;
  cpSync(inject("buildDirectory"), buildDirectory, { recursive: true });
  try {
    await makeFaulty(buildDirectory, without);
    return await new FaultRun({ buildDirectory, ...options }).carryOut(faults, only);
  } finally {
    rmSync(buildDirectory, { recursive: true, force: true });
  }
}
