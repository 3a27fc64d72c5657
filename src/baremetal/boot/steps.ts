/** Steps that prepare the bridge itself, and touch no machine. */
import { bridgeOf } from "../conductors/placement.ts";
import { readImage } from "../drivers/instance-info.ts";
import { reveal } from "../nodes/secrets.ts";
import { BRIEF_STEP_SECONDS, type StepsOf } from "../provision/steps/step.ts";
import type { Purpose } from "../provision/stored-work.ts";
import { netbootOf } from "./netboot.ts";

const brief = { timeoutSeconds: () => BRIEF_STEP_SECONDS, timeoutAdvice: "Check the bridge's log." };
const downloadAdvice =
  "Check the image server's speed from the bridge, or raise the setting download_timeout_seconds.";

/** A stored format: add to it, but change nothing in it. */
export type BootStep =
  { name: "cache-image" } | { name: "netboot-set"; purpose?: Purpose } | { name: "netboot-clear" };

export const bootSteps: StepsOf<BootStep> = {
  "cache-image": {
    label: () => ({ interface: "deploy", step: "cache_image" }),
    timeoutSeconds: (settings) => settings.download_timeout_seconds,
    timeoutAdvice: downloadAdvice,
    async run({ env, node, command }) {
      const image = readImage(await reveal(env, node, "instance_info"));
      const { checksum } = await command("image.cache", { image });
      return { learned: { imageChecksum: checksum } };
    },
  },

  "netboot-set": {
    label: () => ({ interface: "boot", step: "prepare_ramdisk" }),
    timeoutSeconds: (settings) => settings.download_timeout_seconds,
    timeoutAdvice: downloadAdvice,
    run: async (context, { purpose }) =>
      context.command("netboot.set", await netbootOf(context.env, context, purpose)),
  },

  "netboot-clear": {
    ...brief,
    label: () => ({ interface: "boot", step: "clean_up_ramdisk" }),
    // Tearing down an adopted node must work on a bridge that has no boot server.
    run: async ({ node, bridges, command }) =>
      bridgeOf(node, bridges)?.netboot ? command("netboot.clear", {}) : {},
  },
};
