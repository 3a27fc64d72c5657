/** Steps that the ramdisk agent carries out, or that wait for it. */

import { NotYet } from "../../../work/driver.ts";
import { bootOf } from "../../boot/implementations.ts";
import { diskImageOf } from "../../boot/systems.ts";
import { hasReport } from "../../inspection/blobs.ts";
import { reveal } from "../../nodes/secrets.ts";
import { machineForAgent } from "../../ramdisk/agent-view.ts";
import { agentAccess, bridgeFollowsAgents, forgetAgent, requireNewBridge } from "../../ramdisk/session.ts";
import { hasConfigDrive } from "../config-drive.ts";
import { openChosen } from "../given-arguments.ts";
import { powerCycle, purposeOf } from "../sequences.ts";
import { planWithAgent } from "../step-plan.ts";
import { execute, onAgent, withAgent } from "./in-band.ts";
import { BRIEF_STEP_SECONDS, instant, namedStepSeconds, type Steps } from "./step.ts";

const NO_HEARTBEAT =
  "The agent looked its node up, but sent no heartbeat that could be accepted. Check that it has automatic TLS on, " +
  "and that the machine did not restart; the machine's console shows why a heartbeat was refused.";

const NO_INVENTORY =
  "The agent looked its node up, but sent no inventory that could be accepted. " +
  "The machine's console and the bridge's log show why it was refused.";

export const agentSteps: Steps<
  | "await-agent"
  | "reuse-agent"
  | "forget-agent"
  | "discover"
  | "agent-step"
  | "write-image"
  | "install-bootloader"
> = {
  "await-agent": {
    enters: "wait",
    label: () => ({ interface: "deploy", step: "wait_for_agent" }),
    timeoutSeconds: (settings) => settings.ramdisk_callback_timeout_seconds,
    timeoutAdvice: (world) => {
      if (!world.node.agent) return bootOf(world.node).adviceWhenSilent(world);
      return world.node.work?.kind === "inspect" ? NO_INVENTORY : NO_HEARTBEAT;
    },
    async run({ env, node }) {
      const hasCalled = node.work?.kind === "inspect" ? await hasReport(env, node) : node.agent?.callback;
      if (!hasCalled) throw new NotYet();
      return {};
    },
  },

  // Heartbeats are not recorded, so the agent itself is asked whether it is still there.
  "reuse-agent": {
    label: () => ({ interface: "deploy", step: "fast_track" }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice: "Check the bridge's log.",
    async run(context) {
      const agent = bridgeFollowsAgents(context) ? await agentAccess(context) : undefined;
      if (agent && (await context.command("agent.probe", { agent })).alive) return {};
      const select = bootOf(context.node).selectRamdisk(context, purposeOf(context.node.work));
      return { apply: forgetAgent, discovered: powerCycle(context, select) };
    },
  },

  "forget-agent": instant({
    label: () => ({ interface: "deploy", step: "forget_agent" }),
    instantly: forgetAgent,
  }),

  discover: {
    ...onAgent,
    label: ({ kind }) => ({ interface: "deploy", step: `get_${kind}_steps` }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    run: (context, planned) =>
      withAgent(context, planned, async (agent) => {
        const { kind, again } = planned;
        const chosen = await openChosen(context);
        if (chosen?.length) requireNewBridge(context, "run chosen steps through the agent");
        const told = await context.command("agent.get-steps", { agent, ...machineForAgent(context), kind });
        const agentVersions = told.versions;
        // As upstream: under new hardware managers automated cleaning starts over, and chosen steps go on.
        if (again && (chosen || kind === "deploy")) return { learned: { agentVersions } };
        const { steps, listed } = planWithAgent(context, kind, chosen, told.steps);
        return { rest: steps, learned: { agentVersions, listed } };
      }),
  },

  "agent-step": {
    ...onAgent,
    label: ({ interface: owner, step, priority, abortable }) => ({
      interface: owner,
      step,
      priority,
      abortable,
    }),
    timeoutSeconds: (settings, { kind }) => namedStepSeconds(settings, kind),
    run: (context, planned) => execute(context, planned, planned),
  },

  "write-image": {
    ...onAgent,
    label: () => ({ interface: "deploy", step: "write_image" }),
    timeoutSeconds: (settings) => settings.deploy_step_timeout_seconds,
    run: (context, planned) =>
      withAgent(context, planned, async (agent) => {
        const instance = await reveal(context.env, context.node, "instance_info");
        const image = diskImageOf(context, instance);
        return context.command("agent.write-image", {
          agent,
          ...machineForAgent(context),
          image: { ...image, checksum: context.node.work?.imageChecksum ?? image.checksum },
          configDrive: hasConfigDrive(context.node, instance),
          reportsSetbacks: true,
        });
      }),
  },

  "install-bootloader": {
    ...onAgent,
    label: () => ({ interface: "deploy", step: "prepare_instance_boot" }),
    timeoutSeconds: (settings) => settings.deploy_step_timeout_seconds,
    run: (context, planned) =>
      withAgent(context, planned, (agent) =>
        context.command("agent.install-bootloader", { agent, bootMode: "uefi", reportsSetbacks: true }),
      ),
  },
};
