/** What differs between the kinds of webhook. Order, retries and the log are the same for all. */
import type { Context } from "../context.ts";
import type { Event } from "../events/interface.ts";
import type { Secrets } from "./secrets.ts";
import type { Message } from "./sending.ts";
import type { Webhook } from "./webhook-store.ts";

export const TEST_TYPE = "rackwire.webhook.test";
export const GAP_TYPE = "rackwire.webhook.gap";

/** What a webhook's object remembers between turns, and can lose. */
export interface Memory {
  token?: { value: string; revision: number } | undefined;
}

export interface Line {
  context: Context;
  webhook: Webhook;
  secrets: Secrets;
  timeoutSeconds: number;
  memory: Memory;
}

export interface Channel {
  /** The event types that it needs. Undefined means all. */
  types(webhook: Webhook): string[] | undefined;
  longestWaitMs: number;
  /** At most one for each event, in their order. */
  messages(line: Line, events: Event[]): Promise<Message[]>;
  test(line: Line): Message;
  gap(line: Line, after: number, through: number): Message;
}

/** It has no dot, which separates the parts of what is signed. */
export const messageId = ({ uuid }: Webhook, suffix: string | number): string =>
  `msg_${uuid}_${suffix}`.replaceAll("-", "");
