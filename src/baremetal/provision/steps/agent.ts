/** Steps that the ramdisk agent carries out, or that wait for it. */
import type { CommandResult } from "../../../bridges/protocol/commands.ts";
import { invalid } from "../../../errors.ts";
import type { Settings } from "../../../settings/definition.ts";
import { bootOf } from "../../boot/implementations.ts";
import { hasBmc } from "../../drivers/bmc-access.ts";
import { readImage } from "../../drivers/instance-info.ts";
import { reveal } from "../../nodes/secrets.ts";
import { agentAccess, nodeForAgent } from "../../ramdisk/session.ts";
import { hasConfigDrive } from "../config-drive.ts";
import { rebootAgent, when } from "../sequences.ts";
import type { AgentStepKind, NodeStep } from "../stored-work.ts";
import { bootModeOf } from "./bmc.ts";
import { BRIEF_STEP_SECONDS, NotYet, type StepContext, type Steps } from "./step.ts";

/** Upstream's priorities, against which a custom agent places its own deploy steps. */
const WRITE_IMAGE_PRIORITY = 80;
const BOOTLOADER_PRIORITY = 60;

const onAgent = {
  enters: "wait",
  timeoutAdvice: "Check the agent's output on the machine's console.",
} as const;

const NO_HEARTBEAT =
  "The agent looked its node up, but sent no heartbeat that could be accepted. Check that it has automatic TLS on, " +
  "and that the machine did not restart; the machine's console shows why a heartbeat was refused.";

const stepTimeout = (settings: Settings, kind: AgentStepKind) => settings[`${kind}_step_timeout_seconds`];

async function machine({ env, node, ports }: StepContext) {
  return {
    agent: await agentAccess(env, node),
    node: nodeForAgent(node),
    ports: ports.map(({ uuid, address, pxe_enabled }) => ({ uuid, address, pxe_enabled })),
  };
}

type Offered = CommandResult<"agent.get-steps">["steps"];

/** A cleaning that skipped what it was meant to do would hand the last user's data to the next. */
function checkCleaning({ clean_step_priorities }: Settings, offered: Offered, planned: NodeStep[]): void {
  const titles = offered.map((step) => `${step.interface}.${step.step}`);
  const missing = Object.keys(clean_step_priorities).filter(
    (title) => clean_step_priorities[title] && !titles.includes(title),
  );
  if (missing.length > 0) {
    throw invalid(
      `The agent does not offer ${missing.join(", ")}. Check the setting clean_step_priorities against its steps: ${titles.join(", ")}.`,
    );
  }
  if (planned.length === 0) {
    throw invalid(
      "No clean step is enabled. Check the setting clean_step_priorities and the ramdisk, or turn automated_clean off.",
    );
  }
}

/** The agent's enabled steps and, for a deployment, our own, highest priority first. */
function order(context: StepContext, kind: AgentStepKind, offered: Offered) {
  const { node, settings } = context;
  const runs = offered.map(({ rebootRequested, ...step }) => {
    const override =
      kind === "clean" ? settings.clean_step_priorities[`${step.interface}.${step.step}`] : undefined;
    const priority = kind === "deploy" && step.step === "write_image" ? 0 : (override ?? step.priority);
    const steps: NodeStep[] = [{ name: "agent-step", kind, ...step, priority }];
    return {
      priority,
      steps: [
        ...steps,
        ...when(
          rebootRequested && hasBmc(node),
          ...rebootAgent(context, kind === "clean" ? "cleaning" : "provisioning"),
        ),
      ],
    };
  });
  if (kind === "deploy") {
    runs.push({ priority: WRITE_IMAGE_PRIORITY, steps: [{ name: "write-image" }] });
    runs.push({
      priority: BOOTLOADER_PRIORITY,
      steps: when(bootModeOf(context) === "uefi", { name: "install-bootloader" }),
    });
  }
  return runs
    .filter((run) => run.priority > 0)
    .sort((one, other) => other.priority - one.priority)
    .flatMap((run) => run.steps);
}

export const agentSteps: Steps<
  "await-agent" | "discover" | "agent-step" | "write-image" | "install-bootloader" | "sync"
> = {
  "await-agent": {
    enters: "wait",
    label: () => ({ interface: "deploy", step: "wait_for_agent" }),
    timeoutSeconds: (settings) => settings.ramdisk_callback_timeout_seconds,
    timeoutAdvice: (world) => (world.node.agent ? NO_HEARTBEAT : bootOf(world.node).adviceWhenSilent(world)),
    async run({ node }) {
      if (!node.agent?.callback) throw new NotYet();
      return {};
    },
  },

  discover: {
    ...onAgent,
    label: ({ kind }) => ({ interface: "deploy", step: `get_${kind}_steps` }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    async run(context, { kind }) {
      const { steps } = await context.command("agent.get-steps", { ...(await machine(context)), kind });
      const discovered = order(context, kind, steps);
      if (kind === "clean") checkCleaning(context.settings, steps, discovered);
      return { discovered };
    },
  },

  "agent-step": {
    ...onAgent,
    label: ({ name: _name, kind: _kind, ...label }) => label,
    timeoutSeconds: (settings, { kind }) => stepTimeout(settings, kind),
    async run(context, { kind, interface: owner, step }) {
      const args = { ...(await machine(context)), kind, step: { interface: owner, step, args: {} } };
      return context.command("agent.run-step", args);
    },
  },

  "write-image": {
    ...onAgent,
    label: () => ({ interface: "deploy", step: "write_image", priority: WRITE_IMAGE_PRIORITY }),
    timeoutSeconds: (settings) => stepTimeout(settings, "deploy"),
    async run(context) {
      const instance = await reveal(context.env, context.node, "instance_info");
      const image = readImage(instance);
      return context.command("agent.write-image", {
        ...(await machine(context)),
        image: { ...image, checksum: context.node.work?.imageChecksum ?? image.checksum },
        configDrive: hasConfigDrive(context.node, instance),
      });
    },
  },

  "install-bootloader": {
    ...onAgent,
    label: () => ({ interface: "deploy", step: "prepare_instance_boot", priority: BOOTLOADER_PRIORITY }),
    timeoutSeconds: (settings) => stepTimeout(settings, "deploy"),
    run: async ({ env, node, command }) =>
      command("agent.install-bootloader", { agent: await agentAccess(env, node), bootMode: "uefi" }),
  },

  sync: {
    ...onAgent,
    label: () => ({ interface: "deploy", step: "sync_disks" }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    run: async ({ env, node, command }) => command("agent.sync", { agent: await agentAccess(env, node) }),
  },
};
