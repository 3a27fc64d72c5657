/** Messages as Standard Webhooks specifies them. */
import { fromBase64, toBase64 } from "../secrets/bytes.ts";
import { type Channel, GAP_TYPE, type Line, messageId, TEST_TYPE } from "./channel.ts";
import { SECRET_PREFIX } from "./secrets.ts";
import { discard, failure, type Message, post, type Result } from "./sending.ts";

const WHO = "The receiver";

async function sign(secret: string, content: string): Promise<string> {
  const bytes = fromBase64(secret.slice(SECRET_PREFIX.length));
  const key = await crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = await crypto.subtle.sign("HMAC", key, new TextEncoder().encode(content));
  return `v1,${toBase64(new Uint8Array(signature))}`;
}

async function send({ webhook, secrets, timeoutSeconds }: Line, id: string, body: string): Promise<Result> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = await Promise.all(secrets.map((secret) => sign(secret, `${id}.${timestamp}.${body}`)));
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.join(" "),
  };
  const answer = await post(WHO, webhook.url, headers, body, timeoutSeconds);
  if (!(answer instanceof Response)) return answer;
  await discard(answer);
  if (answer.ok) return { outcome: "delivered", status: answer.status, detail: null };
  return { ...failure(WHO, answer), isGone: answer.status === 410 };
}

function message(
  line: Line,
  suffix: string | number,
  type: string,
  timestamp: string,
  data: object,
): Message {
  const eventId = typeof suffix === "number" ? suffix : null;
  // After a restore, event ids are given out again, and a receiver must not take those events for repeats.
  const id = messageId(line.webhook, eventId === null ? suffix : `${eventId}_${Date.parse(timestamp)}`);
  return { id, type, eventId, send: () => send(line, id, JSON.stringify({ type, timestamp, data })) };
}

const notice = (line: Line, suffix: string, type: string, data = {}) =>
  message(line, suffix, type, new Date().toISOString(), { webhook_id: line.webhook.uuid, ...data });

export const standardChannel: Channel = {
  types: ({ types }) => (types.length > 0 ? types : undefined),
  longestWaitMs: 600_000,
  messages: async (line, events) =>
    events.map((event) => message(line, event.id, event.type, event.time, event)),
  test: (line) => notice(line, `test_${crypto.randomUUID()}`, TEST_TYPE),
  gap: (line, after, through) => notice(line, `gap_${after}_${through}`, GAP_TYPE, { after, through }),
};
