/** A step commits its network ports together with its own end, so no crash can leak one or make it twice. */

import { ApiError, invalid } from "../../errors.ts";
import { markPlugs, plugsOfNode, switchPlugs } from "../../network/interface.ts";
import { instanceHome } from "../boot/instance.ts";
import { requestedBootMode } from "../drivers/instance-info.ts";
import type { Draft } from "../nodes/draft.ts";
import { BRIEF_STEP_SECONDS, type StepContext, type StepsOf } from "../provision/steps/step.ts";
import type { Purpose } from "../provision/stored-work.ts";
import { addAgentPorts, isWithAgent, removeAgentPorts, runsOnVifs } from "./agent-networks.ts";
import { bindVifs, changeVifs, releaseVifs, unbindVifs } from "./binding.ts";
import { type BootOptions, bootOptions, withoutBootOptions } from "./boot-options.ts";
import { movesSwitch, placementOf, readNics } from "./nics.ts";
import { type Gaining, planSwitch, plugsIn, requireSwitchControl } from "./switches.ts";

/** A stored format: add to it, but change nothing in it. */
export type NetworkStep =
  | { name: "network-join"; purpose: Purpose }
  | { name: "network-leave"; purpose: Purpose }
  | { name: "network-bind" }
  | { name: "network-unbind" }
  /** Of every VIF, unless it names one. */
  | { name: "network-release"; vif?: string }
  | { name: "network-plan-switch"; gaining?: Gaining | undefined }
  | {
      name: "network-switch";
      /** The VIF to detach again if the switch does not follow. */
      attaching?: string | undefined;
    }
  /** Fails the work, once what it began has been undone. */
  | { name: "network-refuse"; cause: string };

/** The hook has its own limit, but runs once for each port. */
const SWITCH_STEP_SECONDS = 3600;

const label = (step: string) => ({ interface: "network", step });
const brief = { timeoutSeconds: () => BRIEF_STEP_SECONDS, timeoutAdvice: "Check the control plane's log." };
const nicsIn = (draft: Draft) => readNics(draft.context.db, draft);

async function locateBootServer({ node, settings, command }: StepContext): Promise<BootOptions> {
  if (node.boot_interface !== "ipxe") return {};
  const bootMode = requestedBootMode(node) ?? node.boot_mode ?? settings.default_boot_mode;
  return bootOptions(
    await command("netboot.locate", { bootMode, arm: node.properties.cpu_arch === "aarch64" }),
  );
}

async function leave(draft: Draft): Promise<void> {
  await removeAgentPorts(draft);
  if (movesSwitch(draft.node)) return;
  await changeVifs(draft.context, draft, await nicsIn(draft), async (changes, nic, { port }) => {
    if (port.host_id === draft.node.uuid)
      await changes.bind(port.uuid, { ...placementOf(nic), ...withoutBootOptions(port) });
  });
}

async function tellSwitch(context: StepContext) {
  const rows = await context.db.get(plugsOfNode(context.node.uuid));
  const lost = rows.filter(({ state }) => state === "unbinding");
  const gained = rows.filter(({ state }) => state === "binding");
  if (lost.length + gained.length === 0) return {};
  requireSwitchControl(context);
  await context.command("switches.apply", { unbind: plugsIn(lost), bind: plugsIn(gained) });
  return {
    apply: (draft: Draft) => draft.writes.push(switchPlugs.removeAll(lost), markPlugs(gained, "bound")),
  };
}

export const networkSteps: StepsOf<NetworkStep> = {
  "network-join": {
    ...brief,
    label: ({ purpose }) => label(`add_${purpose}_network`),
    async run(context, { purpose }) {
      const boot = await locateBootServer(context);
      return {
        async apply(draft) {
          if (runsOnVifs(draft.node, purpose)) return bindVifs(draft, await nicsIn(draft), boot);
          await addAgentPorts(draft, purpose, boot);
        },
      };
    },
  },
  "network-leave": {
    ...brief,
    label: ({ purpose }) => label(`remove_${purpose}_network`),
    run: async () => ({ apply: leave }),
  },
  "network-bind": {
    ...brief,
    label: () => label("configure_tenant_networks"),
    async run(context) {
      if (isWithAgent(context))
        throw invalid("The machine is still on the agent's network, so it cannot join its tenant's.");
      const boot = instanceHome(context.node) === "disk" ? {} : await locateBootServer(context);
      return { apply: async (draft) => bindVifs(draft, await nicsIn(draft), boot) };
    },
  },
  "network-unbind": {
    ...brief,
    label: () => label("unconfigure_tenant_networks"),
    run: async () => ({ apply: async (draft) => unbindVifs(draft.context, draft, await nicsIn(draft)) }),
  },
  "network-release": {
    ...brief,
    label: () => label("detach_vifs"),
    run: async (_context, { vif }) => ({
      apply: async (draft) =>
        releaseVifs(
          draft,
          (await nicsIn(draft)).filter(({ row }) => vif === undefined || row.vif === vif),
        ),
    }),
  },
  "network-plan-switch": {
    ...brief,
    label: () => label("plan_switch_ports"),
    run: async (_context, { gaining }) => ({ apply: (draft) => planSwitch(draft, gaining) }),
  },
  "network-switch": {
    label: () => label("configure_switch_ports"),
    timeoutSeconds: () => SWITCH_STEP_SECONDS,
    timeoutAdvice: "Check the switch hook, and the bridge's log.",
    async run(context, { attaching }) {
      try {
        return await tellSwitch(context);
      } catch (error) {
        if (!(error instanceof ApiError) || attaching === undefined) throw error;
        return {
          discovered: [
            { name: "network-release", vif: attaching },
            { name: "network-plan-switch" },
            { name: "network-switch" },
            { name: "network-refuse", cause: error.message },
          ],
        };
      }
    },
  },
  "network-refuse": {
    ...brief,
    label: () => label("configure_switch_ports"),
    run: (_context, { cause }) => Promise.reject(invalid(cause)),
  },
};
