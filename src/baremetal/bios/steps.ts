import { instant, type StepsOf } from "../provision/steps/step.ts";
import { replaceSettings } from "./store.ts";

/** A stored format: add to it, but change nothing in it. */
export type BiosStep = { name: "pretend-bios"; settings: { name: string; value: string | null }[] };

export const biosSteps: StepsOf<BiosStep> = {
  "pretend-bios": instant({
    label: () => ({ interface: "bios", step: "apply_configuration" }),
    instantly: (draft, { settings }) => void draft.writes.push(...replaceSettings(draft.node.uuid, settings)),
  }),
};
