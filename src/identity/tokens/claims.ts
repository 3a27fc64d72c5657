/** What a token says. It is all that a request needs, so that checking one reads nothing. */
import * as v from "valibot";
import { SYSTEM_ID } from "../assignments/store.ts";
import type { Caller } from "../caller.ts";

export const TOKEN_LIFETIME_SECONDS = 3600;

const scope = v.variant("kind", [
  v.object({ kind: v.literal("system"), id: v.literal(SYSTEM_ID) }),
  v.object({ kind: v.literal("domain"), id: v.string() }),
  v.object({
    kind: v.literal("project"),
    id: v.string(),
    name: v.string(),
    domain: v.string(),
    admin: v.boolean(),
  }),
]);

export const claimsSchema = v.object({
  /** The user's id. */
  sub: v.string(),
  /** The id of the user's domain. */
  domain: v.string(),
  scope: v.optional(scope),
  roles: v.array(v.string()),
  /** The user's other roles in the scope. A credential's own may have come only through one of these. */
  withheld: v.optional(v.array(v.string())),
  credential: v.optional(v.object({ id: v.string(), name: v.string(), restricted: v.boolean() })),
  methods: v.array(v.string()),
  /** Its own audit id, then those of the tokens that it was made from. */
  chain: v.tupleWithRest([v.string()], v.string()),
  /** The highest revocation mark that it has taken into account. */
  seen: v.number(),
  iat: v.number(),
  exp: v.number(),
});

export type Claims = v.InferOutput<typeof claimsSchema>;
export type Rights = Pick<Claims, "sub" | "domain" | "scope" | "roles" | "withheld" | "credential">;

export function callerWith({ sub, domain, scope, roles, credential }: Rights): Caller {
  const project = scope?.kind === "project" ? scope : undefined;
  const domainId = scope?.kind === "domain" ? scope.id : null;
  return {
    userId: sub,
    projectId: project?.id ?? null,
    unscoped: scope === undefined,
    credentialId: credential?.id,
    restricted: credential?.restricted ?? false,
    credentials: {
      roles,
      user_id: sub,
      user_domain_id: domain,
      project_id: project?.id ?? null,
      project_name: project?.name ?? null,
      project_domain_id: project?.domain ?? null,
      domain_id: domainId,
      system_scope: scope?.kind === "system" ? "all" : null,
      is_admin_project: project?.admin ?? false,
      // Keystone's own rules spell two of them like this.
      "token.domain.id": domainId,
      "token.project.domain.id": project?.domain ?? null,
    },
  };
}
