/** Steps that prepare the bridge itself, and touch no machine. */
import { bridgeOf } from "../conductors/placement.ts";
import { reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import { BRIEF_STEP_SECONDS, type StepResult, type StepsOf } from "../provision/steps/step.ts";
import type { Purpose } from "../provision/stored-work.ts";
import { downloading } from "./downloading.ts";
import { instanceNetbootOf, netbootOf } from "./netboot.ts";
import { agentSystem, diskImageOf, firmwareOf, instanceSystem } from "./systems.ts";

const brief = { timeoutSeconds: () => BRIEF_STEP_SECONDS, timeoutAdvice: "Check the bridge's log." };

/** A stored format: add to it, but change nothing in it. */
export type BootStep =
  | { name: "cache-image" }
  | { name: "netboot-set"; purpose?: Purpose }
  | { name: "netboot-instance" }
  | { name: "netboot-clear" }
  /** With no purpose, the instance's. */
  | { name: "cache-system"; purpose?: Purpose };

/** Whether a bridge holds a script that boots the node's instance. */
export const hasInstanceScript = (node: Node): boolean => node.driver_internal_info.instance_script === true;

const recordScript = (instance_script: true | undefined): StepResult => ({
  apply: (draft) => draft.setInternalInfo({ instance_script }),
});

export const bootSteps: StepsOf<BootStep> = {
  "cache-image": {
    label: () => ({ interface: "deploy", step: "cache_image" }),
    ...downloading,
    async run(context) {
      const image = diskImageOf(context, await reveal(context.env, context.node, "instance_info"));
      const { checksum } = await context.command("image.cache", { image });
      return { learned: { imageChecksum: checksum } };
    },
  },

  "netboot-set": {
    label: () => ({ interface: "boot", step: "prepare_ramdisk" }),
    ...downloading,
    async run(context, { purpose }) {
      await context.command("netboot.set", await netbootOf(context.env, context, purpose));
      return recordScript(undefined);
    },
  },

  "netboot-instance": {
    label: () => ({ interface: "boot", step: "prepare_instance" }),
    ...downloading,
    async run(context) {
      await context.command("netboot.set-instance", await instanceNetbootOf(context.env, context));
      return recordScript(true);
    },
  },

  "cache-system": {
    label: ({ purpose }) => ({ interface: "boot", step: purpose ? "prepare_ramdisk" : "cache_instance" }),
    ...downloading,
    async run(context, { purpose }) {
      const { env, node } = context;
      return context.command("system.cache", {
        system: await (purpose ? agentSystem(env, context, purpose, true) : instanceSystem(env, context)),
        firmware: node.boot_interface === "ipxe" ? undefined : await firmwareOf(env, context),
      });
    },
  },

  "netboot-clear": {
    ...brief,
    label: () => ({ interface: "boot", step: "clean_up_ramdisk" }),
    async run({ node, bridges, command }) {
      // Tearing down an adopted node must work on a bridge that has no boot server.
      if (bridgeOf(node, bridges)?.netboot) await command("netboot.clear", {});
      return recordScript(undefined);
    },
  },
};
