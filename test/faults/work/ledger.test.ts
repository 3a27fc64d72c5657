import { expect, test } from "vitest";
import { judge } from "./ledger.ts";

const before = [{ id: 1, label: "old", size: 1 }];
const wanted = [{ id: 1, label: "new", size: 2 }];
const STATES = { before, wanted, half: [{ ...before[0], size: 2 }], twice: [...wanted, ...wanted], gone: [] };

function outcomes(verdict) {
  const allowed = Object.entries(STATES).flatMap(([state, found]) => {
    try {
      return [[state, judge({ verdict, what: "it", before, wanted, found })]];
    } catch (error) {
      expect(error.check).toBe("kept");
      return [];
    }
  });
  return Object.fromEntries(allowed);
}

test.each([
  ["acknowledged", { wanted: true }],
  ["refused", { before: false }],
  ["unanswered", { before: false, wanted: true }],
])("a write that was %s may leave only %j", (verdict, allowed) => {
  expect(outcomes(verdict)).toEqual(allowed);
});
