import * as v from "valibot";
import { whole } from "../settings/number-schema.ts";

/** Each isolate counts by itself. */
export const overloadSettings = {
  /** Requests a second. */
  rate_per_credential: v.optional(whole(1, 1_000_000), 10_000),
  /** Calls a second from one address, which for a bridge's machines is the bridge's. */
  rate_per_ramdisk_source: v.optional(whole(1, 1_000_000), 5000),
  max_requests_in_flight: v.optional(whole(1, 100_000), 2500),
};
