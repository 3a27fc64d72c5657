import { path } from "../api/client.ts";
import { useList } from "../api/queries.ts";

export const WEBHOOKS = "/rackwire/v1/webhooks";
export const webhookPath = (id: string) => WEBHOOKS + path`/${id}`;

export interface Webhook {
  id: string;
  name: string;
  kind: "standard" | "nova";
  project_id: string | null;
  url: string;
  types: string[];
  enabled: boolean;
  disabled_reason: string | null;
  state: "ok" | "failing" | "disabled";
  cursor: number;
  lag: number;
  lag_seconds: number;
  failures: number;
  failing_since: string | null;
  retry_at: string | null;
  last_error: string | null;
  delivered_at: string | null;
}

export interface Delivery {
  id: number;
  time: string;
  event_id: number | null;
  type: string;
  attempt: number;
  outcome: "delivered" | "failed" | "dropped";
  status: number | null;
  detail: string | null;
  duration_ms: number;
}

/** A delivery is not an event, or each would cause another, so they are asked for. */
export const FOLLOW_DELIVERIES = { live: ["rackwire.webhook.*"], refetchInterval: 3000 };

export const useWebhooks = (refetchInterval = FOLLOW_DELIVERIES.refetchInterval) =>
  useList<Webhook>(WEBHOOKS, "webhooks", { ...FOLLOW_DELIVERIES, refetchInterval });

export const nameOf = ({ name, url }: Webhook) => name || new URL(url).host;
