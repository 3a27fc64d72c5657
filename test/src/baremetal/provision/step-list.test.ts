import { expect, test } from "vitest";
import { listSteps } from "../../../../src/baremetal/provision/step-list.ts";
import { step } from "../../../support/steps.ts";

const vendorStep = { ...step("raid.reset_controller"), priority: 0, abortable: false };

const list = (raid_interface, agent) =>
  listSteps(
    { node: { deploy_interface: "direct", raid_interface }, settings: { clean_step_priorities: {} } },
    { kind: "clean", chosen: [step("raid.reset_controller")], agent },
  );

test("a RAID step of a vendor's hardware manager can be chosen where the agent builds the RAID", () => {
  for (const agent of [undefined, [vendorStep]])
    expect(list("agent", agent)).toMatchObject([{ step: "reset_controller", offer: { inBand: true } }]);
  for (const [raid, agent] of [["agent", []], ["no-raid"], ["redfish", [vendorStep]]])
    expect(() => list(raid, agent)).toThrow("does not support this clean step: raid.reset_controller");
});
