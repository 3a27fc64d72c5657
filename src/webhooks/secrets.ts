/** A webhook's one sealed value: its signing secrets, newest first, or the secret with which it signs in. */
import * as v from "valibot";
import type { Env } from "../env.ts";
import { toBase64 } from "../secrets/bytes.ts";
import { sealedColumn } from "../secrets/sealed-column.ts";
import { open, seal } from "../secrets/sealing.ts";
import { type Webhook, webhooks } from "./webhook-store.ts";

const LABEL = "webhook";
export const SECRET_PREFIX = "whsec_";

const stored = v.pipe(v.string(), v.parseJson(), v.tuple([v.string(), v.optional(v.string())]));

export type Secrets = [current: string, ...previous: string[]];

export const newSecret = (): string => SECRET_PREFIX + toBase64(crypto.getRandomValues(new Uint8Array(32)));

export const sealSecrets = (env: Env, uuid: string, secrets: Secrets): Promise<string> =>
  seal(env, `${uuid}/${LABEL}`, JSON.stringify(secrets));

/** Those that are in force now. */
export async function openSecrets(env: Env, webhook: Webhook): Promise<Secrets> {
  const [current, previous] = v.parse(stored, await open(env, `${webhook.uuid}/${LABEL}`, webhook.sealed));
  return previous && Date.now() < (webhook.previous_secret_expires_at ?? 0) ? [current, previous] : [current];
}

export const webhookPlaces = [sealedColumn(webhooks, "sealed", LABEL)];
