import { expect, it } from "vitest";
import { maskedUrlProblem } from "../../../console/machines/forms/deployment.ts";
import { mask } from "../../../src/baremetal/conventions/masking.ts";

it("an image's URL cannot be changed around its masked password", () => {
  const shown = mask("https://ops:secret@images.test/12.qcow2");
  expect(maskedUrlProblem(shown, shown)).toBeNull();
  expect(maskedUrlProblem("https://ops:secret@images.test/13.qcow2", shown)).toBeNull();
  expect(maskedUrlProblem(shown.replace("12", "13"), shown)).toContain("hidden");
});
