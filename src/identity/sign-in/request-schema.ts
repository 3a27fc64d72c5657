/** The body of `POST /v3/auth/tokens`. */
import * as v from "valibot";
import { DEFAULT_DOMAIN_ID } from "../conventions/definition.ts";

const text = v.pipe(v.string(), v.maxLength(4096));
const byId = v.object({ id: v.pipe(text, v.nonEmpty()) });
const domain = v.union([byId, v.object({ name: text })], "expected an id or a name");
/** The stock clients send no domain unless one is set, and most installations have only the one. */
const byName = v.object({ name: text, domain: v.optional(domain, { id: DEFAULT_DOMAIN_ID }) });
const reference = v.union([byId, byName], "expected an id, or a name with its domain's id or name");

const scope = v.union(
  [
    v.literal("unscoped"),
    v.strictObject({ project: reference }),
    v.strictObject({ domain }),
    v.pipe(
      v.strictObject({ system: v.object({ all: v.literal(true) }) }),
      v.transform(() => ({ system: true }) as const),
    ),
  ],
  "expected one project or one domain, by id or name, or the system; trusts are not supported",
);

const credential = v.union(
  [byId, v.object({ name: text, user: reference })],
  "expected an id, or a name and a user",
);

export const signInRequest = v.object({
  auth: v.object({
    identity: v.object({
      methods: v.array(v.string()),
      password: v.optional(v.object({ user: v.intersect([v.object({ password: text }), reference]) })),
      token: v.optional(v.object({ id: v.string() })),
      application_credential: v.optional(v.intersect([v.object({ secret: text }), credential])),
    }),
    scope: v.nullish(scope),
  }),
});

export type SignInRequest = v.InferOutput<typeof signInRequest>["auth"];
