/** The webhooks' routes, for the OpenAPI document. */
import { inputOf, queryOf } from "../openapi/conversion.ts";
import { created, done, ok } from "../openapi/operation.ts";
import * as s from "../openapi/shapes.ts";
import {
  amendment,
  creation,
  deliveriesQuery,
  KINDS,
  listQuery,
  OUTCOMES,
  rotation,
} from "./input-schema.ts";

const webhook = () =>
  s.named(
    "Webhook",
    s.object({
      id: s.uuid,
      ...s.each("name url", s.text),
      kind: s.among(KINDS),
      types: s.texts,
      auth: s.orNull(s.map(s.text)),
      enabled: s.flag,
      state: s.among(["ok", "failing", "disabled"]),
      ...s.each("project_id disabled_reason last_error", s.orNull(s.text)),
      ...s.each("cursor lag lag_seconds failures", s.integer),
      ...s.each(
        "failing_since retry_at delivered_at previous_secret_expires_at updated_at",
        s.orNull(s.time),
      ),
      created_at: s.time,
    }),
  );

const delivery = () =>
  s.named(
    "WebhookDelivery",
    s.object({
      ...s.each("id attempt duration_ms", s.integer),
      time: s.time,
      ...s.each("message_id type", s.text),
      ...s.each("event_id status", s.orNull(s.integer)),
      outcome: s.among(OUTCOMES),
      detail: s.orNull(s.text),
    }),
  );

export const described = {
  list: () => ok("List webhooks", s.object({ webhooks: s.list(webhook()) }), { query: queryOf(listQuery) }),
  create: () =>
    created("Create a webhook", s.extended(webhook(), {}, { secret: s.text }), { body: inputOf(creation) }),
  show: () => ok("Show a webhook", webhook()),
  update: () => ok("Update a webhook", webhook(), { body: inputOf(amendment) }),
  remove: () => done("Delete a webhook"),
  rotate: () =>
    ok("Rotate a webhook secret", s.extended(webhook(), { secret: s.text }), { body: inputOf(rotation) }),
  test: () => ok("Test a webhook", delivery()),
  deliveries: () =>
    ok("List webhook deliveries", s.object({ deliveries: s.list(delivery()), next: s.orNull(s.text) }), {
      query: queryOf(deliveriesQuery),
    }),
};
