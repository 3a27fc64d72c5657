/** What users may say of a webhook. */
import * as v from "valibot";
import { pageLimit, wholeNumber } from "../http/query-schema.ts";
import { whole } from "../settings/number-schema.ts";
import { targetUrl } from "./destinations.ts";

const line = v.pipe(
  v.string(),
  v.maxLength(255, "expected at most 255 characters"),
  v.check((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "expected one line of text"),
);
const word = v.pipe(line, v.nonEmpty("expected some text"));

const eventType = v.pipe(
  v.string(),
  v.regex(/^([\w.-]{1,100}\*?|\*)$/, "expected an event type, or a prefix such as port.*"),
);

const authUrl = v.pipe(
  targetUrl,
  v.check((url) => !url.includes("?"), "expected a URL with no query"),
);

/** The names are those of the `[nova]` section in Neutron's and Ironic's configuration. */
const novaAuth = v.union(
  [
    v.strictObject({
      auth_url: authUrl,
      username: word,
      password: word,
      project_name: word,
      user_domain_name: v.optional(word, "Default"),
      project_domain_name: v.optional(word, "Default"),
    }),
    v.strictObject({
      auth_url: authUrl,
      application_credential_id: word,
      application_credential_secret: word,
    }),
  ],
  "expected auth_url with either username, password and project_name, or application_credential_id and application_credential_secret",
);

export const amendment = v.strictObject({
  url: v.exactOptional(targetUrl),
  name: v.exactOptional(line),
  types: v.exactOptional(v.pipe(v.array(eventType), v.maxLength(20, "expected at most 20 types"))),
  enabled: v.exactOptional(v.boolean()),
  cursor: v.exactOptional(whole(0, Number.MAX_SAFE_INTEGER)),
  auth: v.exactOptional(novaAuth),
});

export const KINDS = ["standard", "nova"] as const;

export const creation = v.strictObject({
  ...amendment.entries,
  url: targetUrl,
  kind: v.optional(v.picklist(KINDS), "standard"),
  project_id: v.nullish(word),
});

export const rotation = v.strictObject({ overlap_seconds: v.optional(whole(0, 30 * 86_400), 86_400) });

export const OUTCOMES = ["delivered", "failed", "dropped"] as const;

export const listQuery = v.strictObject({ project_id: v.optional(v.string()) });
export const deliveriesQuery = v.strictObject({
  limit: pageLimit,
  before: v.optional(wholeNumber),
  outcome: v.optional(v.picklist(OUTCOMES)),
});

export type NovaAuth = v.InferOutput<typeof novaAuth>;
export type Amendment = v.InferOutput<typeof amendment>;
export type Creation = v.InferOutput<typeof creation>;
