import { apis } from "./apis.ts";
import { createContext } from "./context.ts";
import type { Env } from "./env.ts";
import { createApp } from "./http/app.ts";
import { untilMigrated } from "./local-start.ts";
import { unlessStopping } from "./local-stop.ts";
import { sweep } from "./sweep.ts";

export { BridgeObject } from "../durable/bridge.ts";
export { ClusterObject } from "../durable/cluster.ts";
export { FeedObject } from "../durable/feed.ts";
export { MetricsObject } from "../durable/metrics.ts";
export { NetworkObject } from "../durable/network.ts";
export { NodeObject } from "../durable/node.ts";
export { SignInThrottle } from "../durable/sign-in-throttle.ts";
export { WebhookObject } from "../durable/webhook.ts";

const app = createApp(apis);

export default {
  async fetch(request, env, lifetime) {
    await untilMigrated(env);
    return unlessStopping(request, env, lifetime, () => app.fetch(request, env, lifetime));
  },
  async scheduled(_event, env, lifetime) {
    await sweep(createContext(env, lifetime));
  },
} satisfies ExportedHandler<Env>;
