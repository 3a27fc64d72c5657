/** One turn of a webhook's object: a page of events, each sent and then recorded, from the cursor in D1. */

import type { Context } from "../context.ts";
import { LIFETIME_MS } from "../db/cached.ts";
import { observingQuery } from "../epoch/interface.ts";
import { readEvents, readerFor } from "../events/interface.ts";
import { EVENTS_RULE } from "../events/streaming.ts";
import type { Api } from "../http/route.ts";
import { settingsQuery } from "../settings/store.ts";
import { attempt, CHANNELS, openLine } from "./attempts.ts";
import { audienceOf } from "./audience.ts";
import type { Memory } from "./channel.ts";
import { deleteWebhook, disableWebhook } from "./managing.ts";
import { HEALTHY, logDelivery, recordProgress, trimDeliveries } from "./progress-store.ts";
import { backOff, type Message } from "./sending.ts";
import { type Webhook, webhookById } from "./webhook-store.ts";

/** Each takes three of an invocation's 1,000 queries. */
const PAGE = 100;
/** Changes that a webhook does not want then share one look at the log. */
const IDLE_MS = 200;
const HELD_MS = 1000;
const LONGEST_TURN_MS = 1000;

export interface Rest {
  /** No turn is of use before then, however the log grows. */
  until: number;
  /** A turn is needed then, even if it does not grow. */
  isDue: boolean;
}

const AT_ONCE: Rest = { until: 0, isDue: true };

/** For a while after a change, the Feed's list may lack the webhook, so it looks by itself. */
function idle({ created_at, updated_at }: Webhook, ms: number): Rest {
  const isNew = Date.now() - (updated_at ?? created_at ?? 0) < 2 * LIFETIME_MS;
  return { until: Date.now() + ms, isDue: isNew };
}

/** Nothing was tried, so there is no back-off: the change that mends it wakes the webhook. */
async function hold({ db }: Context, webhook: Webhook, last_error: string): Promise<Rest> {
  const failing_since = webhook.failing_since ?? Date.now();
  if (webhook.last_error !== last_error)
    await db.get(recordProgress(webhook, { failing_since, last_error, retry_at: null }));
  return idle(webhook, HELD_MS);
}

/** Gives the webhook as it then is, if the turn may go on. */
async function deliver(
  context: Context,
  webhook: Webhook,
  message: Message,
  cursor: number,
): Promise<Webhook | undefined> {
  const failures = webhook.failures + 1;
  const [result, made] = await attempt(webhook, message, failures);
  const isFailure = result.outcome === "failed";
  const now = Date.now();
  const progress = isFailure
    ? {
        failures,
        failing_since: webhook.failing_since ?? made.created_at,
        retry_at: now + backOff(failures, CHANNELS[webhook.kind].longestWaitMs, result.retryAfterMs),
        last_error: result.detail,
      }
    : { ...HEALTHY, cursor, delivered_at: result.outcome === "delivered" ? now : webhook.delivered_at };
  const [isAsRead] = await context.db.read(
    recordProgress(webhook, progress),
    logDelivery(made),
    trimDeliveries(webhook.uuid),
  );
  if (isAsRead && result.isGone) await disableWebhook(context, webhook, "The receiver answered 410 Gone.");
  return isAsRead && !isFailure ? { ...webhook, ...progress } : undefined;
}

/** Undefined once the webhook is gone. */
export async function takeTurn(
  context: Context,
  apis: Api[],
  uuid: string,
  memory: Memory,
): Promise<Rest | undefined> {
  const started = Date.now();
  const [webhook, settings, observing] = await context.db.read(
    webhookById(uuid),
    settingsQuery(),
    observingQuery(),
  );
  if (!webhook) return undefined;
  if (!webhook.enabled) return { until: 0, isDue: false };
  // Receivers act on what they are told. The entry that ends the epoch wakes it.
  if (observing) return { until: started + HELD_MS, isDue: false };
  if (webhook.retry_at !== null && webhook.retry_at > started)
    return { until: webhook.retry_at, isDue: true };
  const audience = await audienceOf(context, webhook);
  if (audience === "gone") return deleteWebhook(context, uuid).then(() => undefined);
  if (audience === "disabled") return hold(context, webhook, "The project, or its domain, is disabled.");
  const line = await openLine(context, webhook, settings, memory);
  if (typeof line === "string") return hold(context, webhook, line);

  const channel = CHANNELS[webhook.kind];
  const reader = await readerFor(context, apis, audience);
  if (!reader.viewer.access.allows(EVENTS_RULE))
    return hold(context, webhook, `The policy rule ${EVENTS_RULE} does not let a reader see events.`);
  const page = await readEvents(context, reader, {
    after: webhook.cursor,
    limit: PAGE,
    types: channel.types(webhook),
  });
  if (page.expired) {
    await deliver(context, webhook, channel.gap(line, webhook.cursor, page.cursor), page.cursor);
    return AT_ONCE;
  }

  let now: Webhook | undefined = webhook;
  for (const message of await channel.messages(line, page.events)) {
    now = await deliver(context, now, message, message.eventId ?? now.cursor);
    // Settings and policy take effect within seconds, however slow the receiver.
    if (!now || Date.now() - started > LONGEST_TURN_MS) return AT_ONCE;
  }
  if (page.cursor > now.cursor || now.failing_since !== null)
    await context.db.get(recordProgress(now, { ...HEALTHY, cursor: Math.max(page.cursor, now.cursor) }));
  return page.more ? AT_ONCE : idle(webhook, now === webhook ? IDLE_MS : 0);
}
