/** The settings of the bare metal API, with their defaults. */
import * as v from "valibot";
import { BOOT_MODES } from "../bridges/protocol/commands.ts";
import { seconds, whole } from "../settings/number-schema.ts";
import { networkingSettings } from "./networking/settings-schema.ts";

export const baremetalSettings = {
  ...networkingSettings,
  automated_clean: v.optional(v.boolean(), true),
  /** By `interface.step`. They replace the agent's own; 0 turns a step off. */
  clean_step_priorities: v.optional(
    v.record(
      v.pipe(v.string(), v.regex(/^\w+\.\w+$/, "expected a name like deploy.erase_devices")),
      whole(0, 1000),
    ),
    {},
  ),
  default_boot_mode: v.optional(v.picklist(BOOT_MODES), "uefi"),
  power_timeout_seconds: seconds(60),
  soft_power_timeout_seconds: seconds(600),
  download_timeout_seconds: seconds(3600),
  ramdisk_callback_timeout_seconds: seconds(1800),
  deploy_step_timeout_seconds: seconds(3600),
  clean_step_timeout_seconds: seconds(2 * 86_400),
  /** 0 turns power sync off. */
  power_sync_interval_seconds: v.optional(whole(0, 86_400), 60),
  power_sync_max_retries: v.optional(whole(0, 100), 3),
  /** Whether a machine is put back in its recorded power state, or the record follows the machine. */
  power_sync_force: v.optional(v.boolean(), true),
  /** How long a bridge may be away before another of its group takes over its running work. */
  bridge_takeover_seconds: seconds(60),
  /** Lets callers other than a node's own bridge use lookup and heartbeat. */
  open_ramdisk_routes: v.optional(v.boolean(), false),
};
