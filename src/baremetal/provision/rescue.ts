/** Rescue boots the agent, gives it a password, and hands the machine to its tenant's network. */
import { networkOf } from "../networking/implementations.ts";
import { bootAgent, bootInstance, leaveRamdisk, shutDown, stopCommands, when } from "./sequences.ts";
import { plainly, type Workflow } from "./workflow.ts";

export const rescue: Workflow = {
  ...plainly,
  noun: "Rescue",
  history: "rescue",
  steps: (world) =>
    when(
      world.node.rescue_interface === "agent",
      ...bootAgent(world, "rescuing"),
      // The password's hash is the work's one chosen step.
      { name: "finalize-rescue", from: 0 },
      ...leaveRamdisk(world, "rescuing"),
      ...networkOf(world.node).bindTenant(world),
    ),
  cleanup: (world, work) => shutDown(world, work, "rescuing"),
};

export const unrescue: Workflow = {
  ...plainly,
  noun: "Unrescue",
  history: "rescue",
  steps: (world) =>
    world.node.rescue_interface === "agent"
      ? bootInstance(world, "rescuing")
      : networkOf(world.node).bindTenant(world),
  cleanup: stopCommands,
};
