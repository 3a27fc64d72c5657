import type { OpenCall } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import { readCatalogue } from "../catalogue/catalogue.ts";
import type { Claims } from "./claims.ts";
import type { Grant } from "./grant.ts";

/** Keystone writes microseconds. */
export const timestamp = (ms: number): string => new Date(ms).toISOString().replace("Z", "000Z");

const named = ({ uuid, name }: { uuid: string; name: string }) => ({ id: uuid, name });

function scopeView(scope: NonNullable<Grant["scope"]>): JsonObject {
  if ("system" in scope) return { system: { all: true } };
  const { domain, project } = scope;
  if (!project) return { domain: named(domain) };
  return {
    project: { ...named(project), domain: named(domain) },
    is_domain: false,
    is_admin_project: project.is_admin,
  };
}

export async function tokenView(call: OpenCall, claims: Claims, { user, domain, scope, roles }: Grant) {
  const projectId = claims.scope?.kind === "project" ? claims.scope.id : null;
  const withCatalogue = scope && !call.url.searchParams.has("nocatalog");
  const token = {
    methods: claims.methods,
    user: { ...named(user), domain: named(domain), password_expires_at: null },
    audit_ids: [...new Set([claims.chain[0], claims.chain.at(-1)])],
    issued_at: timestamp(claims.iat * 1000),
    expires_at: timestamp(claims.exp * 1000),
    ...(scope && { ...scopeView(scope), roles: roles.map(named) }),
    application_credential: claims.credential,
    catalog: withCatalogue ? await readCatalogue(call, { userId: user.uuid, projectId }) : undefined,
  };
  return { token };
}
