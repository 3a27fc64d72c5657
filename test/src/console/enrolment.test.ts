import { expect, it } from "vitest";
import { BLANK_ENROLMENT, maskProblem, patchOf } from "../../../console/machines/forms/enrolment.ts";

const before = { ...BLANK_ENROLMENT, address: "10.0.0.11", password: "******" };

it("an edit leaves a masked password alone", () => {
  expect(patchOf(before, { ...before, name: "r1" })).toEqual([{ op: "add", path: "/name", value: "r1" }]);
});

it("what is left of the mask is refused as a password", () => {
  const typed = ["******", "", "new*one", "******new", "new******", "*****"];
  expect(typed.filter((password) => maskProblem(password, before))).toEqual(typed.slice(3));
});
