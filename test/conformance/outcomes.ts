/** The result of a conformance run: what it prints, and whether it counts as a pass. */
import type { Sandbox } from "./sandbox.ts";

export interface Outcome {
  test: string;
  result: "passed" | "failed" | "skipped";
  reason: string;
}

/** `expected` gives a reason for each test that may fail. One that passes after all fails the run. */
export function reportOutcomes(
  sandbox: Sandbox,
  outcomes: Outcome[],
  expected: Record<string, string>,
): boolean {
  const having = (result: Outcome["result"]) => outcomes.filter((outcome) => outcome.result === result);
  const surprises = having("failed").filter(({ test }) => !(test in expected));
  const outdated = having("passed").filter(({ test }) => test in expected);
  sandbox.write(
    "results.txt",
    outcomes
      .map(
        ({ test, result, reason }) =>
          `${result} ${test}\n${reason.replace(/^(?=.)/gm, "    ").replace(/.$/, "$&\n")}`,
      )
      .join(""),
  );

  for (const { test } of having("failed")) {
    console.log(test in expected ? `expected to fail: ${test} (${expected[test]})` : `FAILED: ${test}`);
  }
  for (const { test } of outdated) console.log(`PASSED, but is listed as failing: ${test}`);
  console.log(`Each result and its reason: ${sandbox.path("results.txt")}`);
  console.log(
    `${having("passed").length} passed, ${having("failed").length} failed, ${having("skipped").length} skipped`,
  );
  return surprises.length === 0 && outdated.length === 0 && having("passed").length > 0;
}
