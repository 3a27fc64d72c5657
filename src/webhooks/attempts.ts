/** Sends one message, and says what the delivery log should hold of it. */
import type { Context } from "../context.ts";
import { conflict } from "../errors.ts";
import type { Settings } from "../settings/definition.ts";
import { settingsQuery } from "../settings/store.ts";
import type { Channel, Line, Memory } from "./channel.ts";
import { refusalOf } from "./destinations.ts";
import { noSuchWebhook } from "./managing.ts";
import { novaChannel } from "./nova/channel.ts";
import { type Attempt, logDelivery, trimDeliveries } from "./progress-store.ts";
import { openSecrets } from "./secrets.ts";
import type { Message, Result } from "./sending.ts";
import { standardChannel } from "./standard-channel.ts";
import type { Delivery } from "./store.ts";
import { urlsOf, type Webhook } from "./webhook-store.ts";

export const CHANNELS: Record<Webhook["kind"], Channel> = { standard: standardChannel, nova: novaChannel };

/** All that sending needs, or the reason why nothing can be sent. */
export async function openLine(
  context: Context,
  webhook: Webhook,
  settings: Settings,
  memory: Memory,
): Promise<Line | string> {
  const refusal = refusalOf(settings.webhook_destinations, urlsOf(webhook));
  if (refusal) return refusal;
  const secrets = await openSecrets(context.env, webhook).catch(() => undefined);
  if (!secrets)
    return "The stored secret cannot be opened. Bring back its encryption key, or set a new secret.";
  return { context, webhook, secrets, timeoutSeconds: settings.webhook_timeout_seconds, memory };
}

export async function attempt(
  webhook: Webhook,
  message: Message,
  number: number,
): Promise<[Result, Attempt]> {
  const created_at = Date.now();
  const result = await message.send();
  return [
    result,
    {
      webhook: webhook.uuid,
      created_at,
      message_id: message.id,
      event_id: message.eventId,
      type: message.type,
      attempt: number,
      outcome: result.outcome,
      status: result.status,
      detail: result.detail,
      duration_ms: Date.now() - created_at,
    },
  ];
}

/** It goes past whatever waits, and leaves the webhook's progress alone. */
export async function sendTest(context: Context, webhook: Webhook): Promise<Delivery> {
  const line = await openLine(context, webhook, await context.db.get(settingsQuery()), {});
  if (typeof line === "string") throw conflict(line);
  const [, made] = await attempt(webhook, CHANNELS[webhook.kind].test(line), 1);
  const [logged] = await context.db.read(logDelivery(made), trimDeliveries(webhook.uuid));
  if (!logged) throw noSuchWebhook(webhook.uuid);
  return logged;
}
