/** What each kind of work consists of, and what its end does to the node. */
import { dropAllocation } from "../allocations/allocating.ts";
import { deployOf, usesAgent } from "../boot/deploy-implementations.ts";
import { bootOf } from "../boot/implementations.ts";
import { switchConsole } from "../console/editing.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import { refreshRecord } from "../drivers/implementations.ts";
import { inspection } from "../inspection/workflow.ts";
import { networkOf } from "../networking/implementations.ts";
import type { Draft } from "../nodes/draft.ts";
import type { World } from "../nodes/world.ts";
import { bootAgent, bootInstance, leaveRamdisk, powerOff, shutDown, when } from "./sequences.ts";
import type { WorkKind } from "./stored-work.ts";
import { plainly, type Workflow } from "./workflow.ts";

export function dropConfigDrive(draft: Draft): void {
  const key = draft.node.config_drive;
  if (key !== null) draft.afterwards.push(() => draft.context.env.BLOBS.delete(key));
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
  draft.setInternalInfo({ deploy_steps: undefined, deploy_step_index: undefined });
  dropConfigDrive(draft);
  dropAllocation(draft);
  switchConsole(draft, false);
  if (draft.node.driver_internal_info.automatic_lessee) draft.set({ lessee: null });
  draft.setInternalInfo({ automatic_lessee: undefined });
}

/** A step that failed may have left the machine half changed, so an operator has to look first. */
function putInMaintenance(draft: Draft, fault: string): void {
  draft.set({
    maintenance: true,
    fault,
    maintenance_reason: draft.node.maintenance_reason ?? draft.node.last_error,
  });
}

const verify = (world: World) => [...when(hasBmc(world.node), { name: "verify" }), ...refreshRecord(world)];

const dismantle = (world: World) => [
  ...leaveRamdisk(world, "provisioning"),
  ...bootOf(world.node).cleanUpInstance(world),
  ...networkOf(world.node).unbindTenant(world),
  ...networkOf(world.node).releaseTenant(world),
];

export const workflows: Record<WorkKind, Workflow> = {
  verify: { ...plainly, noun: "Verification", history: "verify", steps: verify },
  adopt: { ...plainly, noun: "Adoption", history: "adoption", steps: verify },

  deploy: {
    ...plainly,
    noun: "Deployment",
    history: "deployment",
    progress: "deploy",
    steps: (world) =>
      when(
        usesAgent(world.node),
        ...(deployOf(world.node).prepare?.(world) ?? []),
        ...bootAgent(world, "provisioning"),
        { name: "discover", kind: "deploy" },
        { name: "sync" },
        ...bootInstance(world, "provisioning"),
      ),
    cleanup: (world, work) => shutDown(world, work, "provisioning"),
  },

  clean: {
    noun: "Cleaning",
    history: "automated_cleaning",
    progress: "clean",
    steps: (world) =>
      when(
        usesAgent(world.node) && (world.node.automated_clean ?? world.settings.automated_clean),
        ...bootAgent(world, "cleaning"),
        { name: "discover", kind: "clean" },
        { name: "sync" },
        ...refreshRecord(world),
        ...powerOff(world.node),
        ...leaveRamdisk(world, "cleaning"),
      ),
    // Cutting the power during a firmware update or a secure erase can ruin the hardware.
    cleanup: (world, work) =>
      work.steps[work.at]?.name === "agent-step"
        ? [{ name: "cancel" }, ...leaveRamdisk(world, "cleaning")]
        : shutDown(world, work, "cleaning"),
    succeed: (draft) => void draft.fire(draft.node.retired ? "manage" : "done"),
    fail(draft, failedStep) {
      if (failedStep?.name === "agent-step") putInMaintenance(draft, "clean failure");
      draft.fire("fail");
    },
  },

  // The steps of these two are the user's.
  "manual-clean": {
    ...plainly,
    noun: "Manual cleaning",
    history: "manual_cleaning",
    progress: "clean",
    steps: () => [],
    succeed: (draft) => void draft.fire("manage"),
  },
  service: {
    ...plainly,
    noun: "Servicing",
    history: "servicing",
    progress: "service",
    steps: () => [],
    fail(draft) {
      putInMaintenance(draft, "service failure");
      draft.fire("fail");
    },
    // The instance is still there, so the node goes on from `service failed` to `active`.
    aborted: (draft) => draft.fire("abort"),
  },

  teardown: {
    noun: "Tear-down",
    history: "unprovision",
    steps: (world) => [
      ...when(world.node.work !== null, { name: "cancel" }),
      ...powerOff(world.node),
      ...dismantle(world),
    ],
    cleanup: (world) => [{ name: "cancel" }, ...dismantle(world)],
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

  inspect: inspection,

  operation: {
    noun: "The operation",
    history: "management",
    /** Its steps depend on the request. */
    steps: () => [],
    cleanup: () => [{ name: "cancel" }],
    succeed: (draft) => void draft.note("rackwire.node.operation.end"),
    fail: (draft) => draft.note("rackwire.node.operation.error"),
  },

  power: {
    noun: "The power change",
    history: "power",
    /** Its one step depends on the request. */
    steps: () => [],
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
