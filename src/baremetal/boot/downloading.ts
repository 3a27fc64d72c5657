import type { Settings } from "../../settings/definition.ts";

/** The limit of a step for which the bridge may have to download. */
export const downloading = {
  timeoutSeconds: (settings: Settings) => settings.download_timeout_seconds,
  timeoutAdvice:
    "Check the image server's speed from the bridge, or raise the setting download_timeout_seconds.",
};
