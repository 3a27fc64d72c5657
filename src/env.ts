import type { BridgeObject } from "../durable/bridge.ts";
import type { ClusterObject } from "../durable/cluster.ts";
import type { FeedObject } from "../durable/feed.ts";
import type { MetricsObject } from "../durable/metrics.ts";
import type { NetworkObject } from "../durable/network.ts";
import type { NodeObject } from "../durable/node.ts";
import type { WebhookObject } from "../durable/webhook.ts";
import type { KeystoneVariables } from "./identity/interface.ts";

/** The bindings of `wrangler.toml`, and the Worker's secrets. */
export interface Env extends KeystoneVariables {
  DB: D1Database;
  BLOBS: R2Bucket;
  NODES: DurableObjectNamespace<NodeObject>;
  NETWORKS: DurableObjectNamespace<NetworkObject>;
  BRIDGES: DurableObjectNamespace<BridgeObject>;
  CLUSTER: DurableObjectNamespace<ClusterObject>;
  FEED: DurableObjectNamespace<FeedObject>;
  WEBHOOKS: DurableObjectNamespace<WebhookObject>;
  METRICS: DurableObjectNamespace<MetricsObject>;
  /** The console's files. */
  ASSETS: Fetcher;
  SIGN_IN_THROTTLES: DurableObjectNamespace;

  /** Set by `rackwire deploy`, at most one of the two: see `placement.ts`. */
  RACKWIRE_LOCATION?: DurableObjectLocationHint;
  RACKWIRE_JURISDICTION?: DurableObjectJurisdiction;

  /** Base64 keys of 32 bytes, separated by commas. The first seals; all of them open. */
  RACKWIRE_SECRET_KEYS?: string;
  /** The first admin's password. It counts only while there has never been one, or with a reset. */
  RACKWIRE_ADMIN_PASSWORD?: string;
  /** Each new value restores the user `admin` once, with `RACKWIRE_ADMIN_PASSWORD`. */
  RACKWIRE_ADMIN_RESET?: string;
  /** Set only by `rackwire serve`, anew at each start: the bearer token with which it sets itself up. */
  RACKWIRE_LOCAL_TOKEN?: string;
  /** Set only by `rackwire serve`: see `local-start.ts`. */
  LOCAL_START?: Fetcher;
  /** Set only by `rackwire serve`: proves that a request came through its HTTPS port. */
  RACKWIRE_FORWARDING_TOKEN?: string;
  /** Set only by `rackwire serve`: the networks, with commas between, whose `X-Forwarded-` headers count. */
  RACKWIRE_TRUSTED_PROXIES?: string;
  /** `noauth` makes every caller an admin. */
  RACKWIRE_AUTH?: string;
}
