import type { Settings } from "../../settings/definition.ts";
import type { Purpose } from "../provision/stored-work.ts";

/** An agent that is given collectors posts what they find to its `ipa-api-url`, before it looks its node up. */
export const inspectionArguments = (settings: Settings): string =>
  `%default% ipa-inspection-collectors=${settings.inspection_collectors} ${settings.inspection_kernel_arguments}`.trim();

/** `own` is the node's `kernel_append_params`. */
export const withInspection = (own: string | undefined, settings: Settings, purpose: Purpose | undefined) =>
  purpose === "inspection"
    ? inspectionArguments(settings).replace("%default%", (defaults) => own ?? defaults)
    : own;
