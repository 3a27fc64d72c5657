import { eq } from "drizzle-orm";
import { choice, flag, integer, json, optionalText, text, time } from "../resources/field.ts";
import { Resource, type RowOf } from "../resources/resource.ts";
import type { Creation } from "./input-schema.ts";

export const webhooks = new Resource({
  table: "webhooks",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    name: text(),
    kind: choice<Creation["kind"]>("standard"),
    /** No foreign key: the project may be an outside Keystone's. */
    project_id: optionalText(),
    url: text(),
    types: json<string[]>([]),
    /** How a `nova` webhook signs in, less the secret. */
    auth: json<({ auth_url: string } & Record<string, string>) | null>(null),
    /** See `secrets.ts`. */
    sealed: text({ internal: true }),
    previous_secret_expires_at: time(),
    enabled: flag(true),
    disabled_reason: optionalText(),
    // Its progress. Deliveries write these without raising the revision.
    cursor: integer(),
    failures: integer(),
    failing_since: time(),
    retry_at: time(),
    last_error: optionalText(),
    delivered_at: time(),
  },
});

export type Webhook = RowOf<typeof webhooks>;

export const webhookById = (uuid: string) => webhooks.one(eq(webhooks.table.uuid, uuid));

/** Every URL that a webhook sends to. */
export const urlsOf = ({ url, auth }: Webhook): string[] => (auth ? [url, auth.auth_url] : [url]);
