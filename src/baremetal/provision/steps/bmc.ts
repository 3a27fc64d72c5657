import type { Power } from "../../../bridges/protocol/commands.ts";
import type { Settings } from "../../../settings/definition.ts";
import { bootOf } from "../../boot/implementations.ts";
import { bmcOf } from "../../drivers/bmc-access.ts";
import { readBootKeys } from "../../drivers/driver-info.ts";
import { bootModeOf } from "../../drivers/instance-info.ts";
import type { PowerState } from "../../nodes/store.ts";
import { forgetAgent } from "../../ramdisk/session.ts";
import { powerCycle, powerOn, purposeOf, when } from "../sequences.ts";
import type { NodeStep } from "../stored-work.ts";
import { BRIEF_STEP_SECONDS, type Steps } from "./step.ts";

const timeoutAdvice = "Check the BMC, and the bridge's log.";

const powerState = (power: Power): PowerState => `power ${power}`;

function powerTimeout(settings: Settings, step: Extract<NodeStep, { name: "power" }>): number {
  const usual = step.target.startsWith("soft")
    ? settings.soft_power_timeout_seconds
    : settings.power_timeout_seconds;
  return step.timeoutSeconds ?? usual;
}

export const bmcSteps: Steps<"verify" | "restart" | "power" | "boot-device"> = {
  verify: {
    label: () => ({ interface: "power", step: "get_power_state" }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice,
    async run({ env, node, command }) {
      const { power, bootMode, vendor } = await command("system.get", { bmc: await bmcOf(env, node) });
      return {
        apply(draft) {
          draft.set({ power_state: powerState(power), boot_mode: bootMode });
          if (vendor) draft.set({ properties: { vendor, ...draft.node.properties } });
        },
      };
    },
  },

  restart: {
    label: () => ({ interface: "power", step: "reboot" }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice,
    async run(context, { of, onlyIfOff }) {
      const { node } = context;
      const inRamdisk = of !== undefined && node.work?.listed?.[of]?.inRamdisk === true;
      const select = inRamdisk ? bootOf(node).selectRamdisk(context, purposeOf(node.work)) : [];
      if (!onlyIfOff) return { discovered: powerCycle(context, select) };
      return { discovered: [...when(node.power_state !== "power on", ...select), ...powerOn(context)] };
    },
  },

  power: {
    label: ({ target }) => ({ interface: "power", step: `power_${target.replace("-", "_")}` }),
    timeoutSeconds: (settings, step) => 2 * powerTimeout(settings, step) + BRIEF_STEP_SECONDS,
    timeoutAdvice,
    async run({ env, node, settings, command }, step) {
      const args = {
        bmc: await bmcOf(env, node),
        target: step.target,
        timeoutSeconds: powerTimeout(settings, step),
      };
      const { power } = await command("power.set", args);
      return {
        apply(draft) {
          draft.set({ power_state: powerState(power) });
          if (step.target !== "on" && step.target !== "reset") forgetAgent(draft);
        },
      };
    },
  },

  "boot-device": {
    label: ({ device }) => ({ interface: "management", step: `boot_from_${device}` }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice,
    async run(context, { device, persistent }) {
      const { env, node } = context;
      const forced = readBootKeys(node.driver_info).force_persistent_boot_device ?? "Default";
      const bootMode = bootModeOf(context);
      await context.command("boot-device.set", {
        bmc: await bmcOf(env, node),
        device,
        persistent: forced === "Default" ? persistent : forced === "Always",
        bootMode,
        installed: device === "disk" && node.work?.kind === "deploy",
      });
      // Only a BMC that reports its mode can be said to have changed it.
      return { apply: (draft) => draft.node.boot_mode && draft.set({ boot_mode: bootMode }) };
    },
  },
};
