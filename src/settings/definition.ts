/** Every setting, with its default. Only those that an operator has set are stored. */
import * as v from "valibot";
import { baremetalSettings } from "../baremetal/settings-schema.ts";
import { clusterSettings } from "../cluster/settings-schema.ts";
import { loggingSettings } from "../metrics/settings-schema.ts";
import { ovnSettings } from "../network/ovn/settings-schema.ts";
import { networkSettings } from "../network/settings-schema.ts";
import { overloadSettings } from "../overload/settings-schema.ts";
import { webhookSettings } from "../webhooks/settings-schema.ts";
import { whole } from "./number-schema.ts";

export const settingsSchema = v.object({
  ...baremetalSettings,
  change_log_retention_days: v.optional(whole(1, 3650), 30),
  ...networkSettings,
  ...ovnSettings,
  ...clusterSettings,
  ...webhookSettings,
  ...loggingSettings,
  ...overloadSettings,
});

export type Settings = v.InferOutput<typeof settingsSchema>;
