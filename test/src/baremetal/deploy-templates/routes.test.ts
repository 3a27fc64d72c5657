import { expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const step = { interface: "bios", step: "apply_configuration", args: {}, priority: 10 };
const create = (fields) =>
  rackwire.request("POST", "/v1/deploy_templates", { name: "CUSTOM_FAST", steps: [step], ...fields });

test.each([
  [{ name: "fast" }],
  [{ name: "HW_CPU_X86_AVX1024" }],
  [{ steps: [] }],
  [{ steps: [step, { ...step, priority: 20 }] }],
  [{ steps: [{ ...step, priority: -1 }] }],
  [{ steps: [{ ...step, interface: "boot" }] }],
  [{ steps: [{ ...step, args: undefined }] }],
])("%j is refused", async (fields) => {
  expect((await create(fields)).status).toBe(400);
});

test("a template may be named for a standard trait, and shows its steps without their passwords", async () => {
  await create({
    name: "HW_CPU_X86_VMX",
    steps: [{ ...step, priority: "7", args: { admin_password: "x" } }],
  });
  expect((await rackwire.ok("GET", "/v1/deploy_templates/HW_CPU_X86_VMX")).steps).toEqual([
    { ...step, priority: 7, args: { admin_password: "******" } },
  ]);
});
