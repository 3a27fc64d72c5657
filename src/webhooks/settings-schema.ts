import * as v from "valibot";
import { whole } from "../settings/number-schema.ts";
import { destination } from "./destinations.ts";

export const webhookSettings = {
  webhook_destinations: v.optional(v.pipe(v.array(destination), v.maxLength(200)), []),
  webhooks_per_project: v.optional(whole(0, 50), 5),
  webhook_timeout_seconds: v.optional(whole(1, 60), 15),
};
