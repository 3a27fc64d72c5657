import { bmcStep, cachingStep, slowBmcStep } from "../management/bmc-step.ts";
import { givenArguments } from "../provision/given-arguments.ts";
import { instant, type StepContext, type StepsOf } from "../provision/steps/step.ts";
import type { NodeStep } from "../provision/stored-work.ts";
import { replaceSettings, settingsOfNode } from "./store.ts";
import { attributesFor, requestedSettings, toStored } from "./values.ts";

/** A stored format: add to it, but change nothing in it. */
export type BiosStep =
  | { name: "pretend-bios"; settings: { name: string; value: string | null }[] }
  | { name: "bios-cache" }
  | { name: "bios-apply" }
  | { name: "bios-reset" }
  | { name: "bios-await"; after: "apply" | "reset" };

async function requestedAttributes(context: StepContext) {
  const { settings } = await givenArguments(context, requestedSettings);
  return attributesFor(settings, await context.db.get(settingsOfNode(context.node.uuid)));
}

const takeEffect = (after: "apply" | "reset"): NodeStep[] => [
  { name: "restart" },
  { name: "bios-await", after },
  { name: "bios-cache" },
];

export const biosSteps: StepsOf<BiosStep> = {
  "pretend-bios": instant({
    label: () => ({ interface: "bios", step: "apply_configuration" }),
    instantly: (draft, { settings }) => void draft.writes.push(...replaceSettings(draft.node.uuid, settings)),
  }),

  "bios-cache": cachingStep("bios.cache_bios_settings", async ({ command, node }, bmc) => {
    const { settings } = await command("bios.get", { bmc });
    return {
      apply: (draft) => draft.writes.push(...replaceSettings(node.uuid, (settings ?? []).map(toStored))),
    };
  }),

  "bios-apply": bmcStep("bios.apply_configuration", async (context, bmc) => {
    const { restart } = await context.command("bios.set", {
      bmc,
      attributes: await requestedAttributes(context),
    });
    return { discovered: restart ? takeEffect("apply") : [] };
  }),

  "bios-reset": bmcStep("bios.factory_reset", async ({ command }, bmc) => {
    await command("bios.reset", { bmc });
    return { discovered: takeEffect("reset") };
  }),

  "bios-await": slowBmcStep("bios.await_settings", async (context, bmc, { after }) => {
    const attributes = after === "apply" ? await requestedAttributes(context) : {};
    return context.command("bios.await", {
      bmc,
      attributes,
      timeoutSeconds: context.settings.bmc_task_timeout_seconds,
    });
  }),
};
