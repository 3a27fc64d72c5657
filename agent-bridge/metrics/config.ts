/** The `[metrics]` table of the bridge's config. */
import * as v from "valibot";
import { isListenAddress } from "../listening.ts";

const LISTEN = 'must be an IP address and a port, as in "127.0.0.1:9608"';

export const metricsConfig = v.strictObject({
  listen: v.pipe(v.string(LISTEN), v.check(isListenAddress, LISTEN)),
});

export type MetricsConfig = v.InferOutput<typeof metricsConfig>;
