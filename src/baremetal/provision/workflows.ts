/** What each kind of work consists of, and what its end does to the node. */
import { dropAllocation } from "../allocations/allocating.ts";
import { switchConsole } from "../console/editing.ts";
import { hasBmc, usesAgent } from "../drivers/validation.ts";
import type { Draft } from "../nodes/draft.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import type { StepKind } from "./chosen-steps.ts";
import { bootAgent, bootDisk, clearNetboot, powerOff, prepareNetboot, when } from "./sequences.ts";
import type { NodeStep, NodeWork, WorkKind } from "./stored-work.ts";

export interface Workflow {
  /** Begins the message of a failure, as in "Deployment failed". */
  noun: string;
  /** Where the node shows its current step. */
  progress?: StepKind;
  /** The type of its events in the node's history. */
  history: string;
  steps(world: World): NodeStep[];
  /** Run after the current step has failed. */
  cleanup?(node: Node, work: NodeWork): NodeStep[];
  /** May name the work that follows. */
  succeed(draft: Draft): WorkKind | undefined;
  /** There is no failed step if the work could not even be planned. */
  fail(draft: Draft, failedStep?: NodeStep): void;
  /** Follows the `abort` event. */
  aborted?(draft: Draft): void;
}

const plainly = {
  succeed: (draft: Draft) => void draft.fire("done"),
  fail: (draft: Draft) => draft.fire("fail"),
};

/** A machine that the work never touched keeps running: a rebuild with a wrong checksum must not stop it. */
function shutDown(node: Node, work: NodeWork): NodeStep[] {
  const touched = work.steps.slice(0, work.at).some((step) => step.name === "power");
  return [{ name: "cancel" }, ...when(touched, ...powerOff(node)), ...clearNetboot(node)];
}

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

const verify = ({ node }: World) => when(hasBmc(node), { name: "verify" });

export const workflows: Record<WorkKind, Workflow> = {
  verify: { ...plainly, noun: "Verification", history: "verify", steps: verify },
  adopt: { ...plainly, noun: "Adoption", history: "adoption", steps: verify },

  deploy: {
    ...plainly,
    noun: "Deployment",
    history: "deployment",
    progress: "deploy",
    // The image comes first, so that a wrong URL or checksum fails in seconds, not after a boot.
    steps: ({ node }) =>
      when(
        usesAgent(node),
        { name: "cache-image" },
        ...prepareNetboot(node),
        ...bootAgent(node),
        { name: "discover", kind: "deploy" },
        { name: "sync" },
        ...bootDisk(node),
      ),
    cleanup: shutDown,
  },

  clean: {
    noun: "Cleaning",
    history: "automated_cleaning",
    progress: "clean",
    steps: ({ node, settings }) =>
      when(
        usesAgent(node) && (node.automated_clean ?? settings.automated_clean),
        ...prepareNetboot(node),
        ...bootAgent(node),
        { name: "discover", kind: "clean" },
        { name: "sync" },
        ...powerOff(node),
        ...clearNetboot(node),
      ),
    // Cutting the power during a firmware update or a secure erase can ruin the hardware.
    cleanup: (node, work) =>
      work.steps[work.at]?.name === "agent-step"
        ? [{ name: "cancel" }, ...clearNetboot(node)]
        : shutDown(node, work),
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
    steps: ({ node }) => [
      ...when(node.work !== null, { name: "cancel" }),
      ...powerOff(node),
      ...clearNetboot(node),
    ],
    cleanup: (node) => [{ name: "cancel" }, ...clearNetboot(node)],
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
