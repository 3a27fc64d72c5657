import * as v from "valibot";
import type { BootMode, MediaType } from "../../bridges/protocol/commands.ts";
import { givenArguments } from "../provision/given-arguments.ts";
import type { StepContext, StepsOf } from "../provision/steps/step.ts";
import { bmcStep, cachingStep, slowBmcStep } from "./bmc-step.ts";

/** A stored format: add to it, but change nothing in it. */
export type ManagementStep =
  | { name: "system-cache" }
  | { name: "boot-mode"; mode: BootMode }
  /** `instance` records that it is on for the instance, and so is to be switched off after it. */
  | { name: "secure-boot"; enabled: boolean; instance?: true }
  | { name: "secure-boot-keys"; to: "default" | "none" }
  | { name: "bmc-clock"; time?: string | undefined; offset?: string | undefined }
  | { name: "attach-media"; type: MediaType; relay: boolean }
  | { name: "detach-media"; types?: MediaType[] | undefined };

const limits = ({ node, settings }: StepContext) => ({
  timeoutSeconds: settings.bmc_task_timeout_seconds,
  keepPower: node.disable_power_off === true,
});

export const managementSteps: StepsOf<ManagementStep> = {
  "system-cache": cachingStep("management.cache_system", async ({ command }, bmc) => {
    const { bootMode, secureBoot = null, health = null, vendor } = await command("system.get", { bmc });
    return {
      apply(draft) {
        draft.set({ boot_mode: bootMode, secure_boot: secureBoot, health });
        if (vendor) draft.set({ properties: { vendor, ...draft.node.properties } });
      },
    };
  }),

  "boot-mode": {
    ...slowBmcStep("management.set_boot_mode", async (context, bmc, { mode }) => {
      await context.command("boot-mode.set", { bmc, mode, ...limits(context) });
      return { apply: (draft) => draft.set({ boot_mode: mode }) };
    }),
    // Clients poll for the reservation's end.
    enters: undefined,
  },

  "secure-boot": {
    ...slowBmcStep("management.set_secure_boot_state", async (context, bmc, { enabled, instance }) => {
      await context.command("secure-boot.set", { bmc, enabled, ...limits(context) });
      return {
        apply(draft) {
          draft.set({ secure_boot: enabled });
          if (instance || !enabled) draft.setInternalInfo({ instance_secure_boot: instance });
        },
      };
    }),
    enters: undefined,
  },

  "secure-boot-keys": bmcStep("management.reset_secure_boot_keys", ({ command }, bmc, { to }) =>
    command("secure-boot.reset-keys", { bmc, to }),
  ),

  "bmc-clock": bmcStep("management.set_bmc_clock", ({ command }, bmc, { time, offset }) =>
    command("clock.set", { bmc, time, offset }),
  ),

  "attach-media": {
    ...bmcStep("management.attach_virtual_media", async (context, bmc, { type, relay }) => {
      const { image_url: url } = await givenArguments(context, v.object({ image_url: v.string() }));
      return context.command("media.insert", { bmc, type, url, relay });
    }),
    timeoutSeconds: (settings) => settings.download_timeout_seconds,
  },

  "detach-media": bmcStep("management.detach_virtual_media", ({ command }, bmc, { types }) =>
    command("media.eject", { bmc, types }),
  ),
};
