/** What each kind of work consists of, and what its end does to the node. */
import { deleteBlobs } from "../../backup/interface.ts";
import { dropAllocation } from "../allocations/allocating.ts";
import { bootOf } from "../boot/implementations.ts";
import { switchConsole } from "../console/editing.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import { refreshRecord } from "../drivers/implementations.ts";
import { inspection } from "../inspection/workflow.ts";
import { adoptNetworks, networkOf } from "../networking/implementations.ts";
import type { Draft } from "../nodes/draft.ts";
import type { World } from "../nodes/world.ts";
import { rescue, unrescue } from "./rescue.ts";
import { leaveRamdisk, powerOff, purposeOf, resetInstead, when } from "./sequences.ts";
import { automatedCleaning, deployment, manualCleaning, restoration, servicing } from "./step-workflows.ts";
import type { NodeStep, WorkKind } from "./stored-work.ts";
import { plainly, type Workflow } from "./workflow.ts";

export function dropConfigDrive(draft: Draft): void {
  const key = draft.node.config_drive;
  if (key !== null) draft.afterwards.push(() => deleteBlobs(draft.context.env, [key]));
  draft.set({ config_drive: null });
}

function forgetInstance(draft: Draft): void {
  draft.set({
    instance_uuid: null,
    instance_name: null,
    instance_info: {},
    instance_secrets: null,
    deploy_step: {},
  });
  draft.setInternalInfo({
    deploy_steps: undefined,
    deploy_step_index: undefined,
    agent_start_attempted: undefined,
  });
  dropConfigDrive(draft);
  dropAllocation(draft);
  switchConsole(draft, false);
  if (draft.node.driver_internal_info.automatic_lessee) draft.set({ lessee: null });
  draft.setInternalInfo({ automatic_lessee: undefined });
}

const verify = (world: World) => [...when(hasBmc(world.node), { name: "verify" }), ...refreshRecord(world)];

const POWERING: NodeStep["name"][] = ["power", "relative-power"];

export const workflows: Record<WorkKind, Workflow> = {
  verify: { ...plainly, noun: "Verification", history: "verify", steps: verify },
  adopt: {
    ...plainly,
    noun: "Adoption",
    history: "adoption",
    steps: (world) => [...verify(world), ...adoptNetworks(world)],
  },
  inspect: inspection,
  clean: automatedCleaning,
  "manual-clean": manualCleaning,
  deploy: deployment,
  service: servicing,
  restore: restoration,
  rescue,
  unrescue,

  teardown: {
    noun: "Tear-down",
    history: "unprovision",
    steps: (world) => [
      ...when(world.node.work !== null, { name: "cancel" }),
      ...powerOff(world),
      ...leaveRamdisk(world, purposeOf(world.node.work)),
      ...bootOf(world.node).cleanUpInstance(world),
      ...networkOf(world.node).unbindTenant(world),
      ...networkOf(world.node).releaseTenant(world),
      ...resetInstead(world),
    ],
    // A machine that will not go off must still lose its networks and its boot script.
    cleanup: (_world, { steps }) => [
      { name: "cancel" },
      ...steps.filter(({ name }) => name !== "cancel" && !POWERING.includes(name)),
    ],
    succeed(draft) {
      forgetInstance(draft);
      draft.fire("clean");
      return "clean";
    },
    fail(draft) {
      forgetInstance(draft);
      draft.fire("fail");
    },
  },

  operation: {
    noun: "The operation",
    history: "management",
    cleanup: () => [{ name: "cancel" }],
    succeed: (draft) => void draft.note("rackwire.node.operation.end"),
    fail: (draft) => draft.note("rackwire.node.operation.error"),
  },

  power: {
    noun: "The power change",
    history: "power",
    // A change that has timed out must not reach the machine later.
    cleanup: () => [{ name: "cancel" }],
    succeed(draft) {
      draft.set({ power_state: draft.node.target_power_state, target_power_state: null });
      draft.note("baremetal.node.power_set.end");
      return undefined;
    },
    fail(draft) {
      draft.set({ target_power_state: null });
      draft.note("baremetal.node.power_set.error");
    },
  },
};
