/** What a kind of work declares. */
import type { Draft } from "../nodes/draft.ts";
import type { World } from "../nodes/world.ts";
import type { StepPlan } from "./step-plan.ts";
import type { NodeStep, NodeWork, StepKind, WorkKind } from "./stored-work.ts";

export interface Workflow {
  /** Begins the message of a failure, as in "Deployment failed". */
  noun: string;
  /** Where the node shows its current step. */
  progress?: StepKind;
  /** The type of its events in the node's history. */
  history: string;
  /** Absent where the request gives them. If it throws, the work fails before it starts. */
  steps?(world: World): NodeStep[] | StepPlan;
  /** Run after the current step has failed. */
  cleanup?(world: World, work: NodeWork): NodeStep[];
  /** May name the work that follows. */
  succeed(draft: Draft): WorkKind | undefined;
  /** There is no failed step if the work could not even be planned. */
  fail(draft: Draft, failedStep?: NodeStep): void;
  /** Follows the `abort` event. */
  aborted?(draft: Draft): void;
}

export const plainly = {
  succeed: (draft: Draft) => void draft.fire("done"),
  fail: (draft: Draft) => draft.fire("fail"),
};
