/** The body of `POST /v3/auth/tokens`. */
import * as v from "valibot";

const text = v.pipe(v.string(), v.maxLength(4096));
const byId = v.object({ id: v.pipe(text, v.nonEmpty()) });
const domain = v.union([byId, v.object({ name: text })], "expected an id or a name");
const reference = v.union([byId, v.object({ name: text, domain })], "expected an id, or a name and a domain");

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
  "expected one project (an id, or a name and a domain), one domain or the system; trusts are not supported",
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
