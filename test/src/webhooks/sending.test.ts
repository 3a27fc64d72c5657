import { expect, it } from "vitest";
import { backOff, failure } from "../../../src/webhooks/sending.ts";

it.each([
  [1, 1000],
  [4, 8000],
  [5000, 600_000],
])("after %i failures, the wait is up to a quarter short of %i ms, at random", (failures, full) => {
  const waits = Array.from({ length: 50 }, () => backOff(failures, 600_000));
  expect(Math.min(...waits)).toBeGreaterThanOrEqual(full * 0.75);
  expect(Math.max(...waits)).toBeLessThanOrEqual(full);
  expect(new Set(waits).size).toBeGreaterThan(1);
});

const waitFor = (value) =>
  backOff(
    1,
    1000,
    failure("It", new Response(null, { status: 429, headers: { "Retry-After": value } })).retryAfterMs,
  );

it("obeys Retry-After, in seconds or as a date, for up to an hour", () => {
  expect(waitFor("90")).toBe(90_000);
  expect(waitFor("9".repeat(400))).toBe(3_600_000);
  expect(waitFor(new Date(Date.now() + 86_400_000).toUTCString())).toBe(3_600_000);
  for (const useless of ["0", "soon", new Date(0).toUTCString()])
    expect(waitFor(useless)).toBeGreaterThan(700);
});
