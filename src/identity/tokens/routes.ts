import { and, eq, inArray, sql } from "drizzle-orm";
import { ApiError, notFound } from "../../errors.ts";
import { type Call, empty, json, type Route } from "../../http/route.ts";
import { assignedRoleIds, SYSTEM_ID, scopesOf, withImplied } from "../assignments/store.ts";
import { readCatalogue } from "../catalogue/catalogue.ts";
import { targetedRoute } from "../conventions/collection-routes.ts";
import { readSmallBody } from "../conventions/input.ts";
import { list } from "../conventions/listing.ts";
import { listed } from "../conventions/view.ts";
import { domainCollection } from "../directory/domains.ts";
import { projectCollection } from "../directory/projects.ts";
import { domains, projects } from "../directory/store.ts";
import { signIn } from "../sign-in/methods.ts";
import { signInRequest } from "../sign-in/request-schema.ts";
import type { Claims } from "./claims.ts";
import { grantBehind } from "./grant.ts";
import { changeIdentity } from "./revocation.ts";
import { signToken, verifyToken } from "./signing.ts";
import { revoke } from "./store.ts";
import { tokenView } from "./view.ts";

const SUBJECT = "X-Subject-Token";
const TOKENS = "/auth/tokens";

const noSuchToken = () => notFound(`The token in ${SUBJECT} is missing, expired, revoked or not valid.`);
const carrying = (token: string) => ({ [SUBJECT]: token, "Cache-Control": "no-store" });

async function subjectClaims(call: Call, policy: string): Promise<Claims> {
  const claims = await verifyToken(call, call.request.headers.get(SUBJECT) ?? "");
  if (!claims) throw noSuchToken();
  call.access.require(policy, { "target.token.user_id": claims.sub });
  return claims;
}

/** A route that tells callers about themselves. */
const ownRoute = (what: string, handle: (call: Call) => Promise<Response>): Route => ({
  method: "GET",
  path: `/v3/auth/${what}`,
  policy: `identity:get_auth_${what}`,
  handle,
});

export const tokenRoutes: Route[] = [
  {
    method: "POST",
    path: `/v3${TOKENS}`,
    open: "public",
    async handle(call) {
      const { claims, grant } = await signIn(call, (await readSmallBody(call.request, signInRequest)).auth);
      return json(await tokenView(call, claims, grant), 201, carrying(await signToken(call, claims)));
    },
  },
  targetedRoute("GET", TOKENS, "validate_token", async (call, policy) => {
    const claims = await subjectClaims(
      call,
      call.request.method === "HEAD" ? "identity:check_token" : policy,
    );
    const grant = await grantBehind(call, claims);
    if (!grant) throw noSuchToken();
    return json(await tokenView(call, claims, grant), 200, carrying(call.request.headers.get(SUBJECT) ?? ""));
  }),
  targetedRoute("DELETE", TOKENS, "revoke_token", async (call, policy) => {
    const { sub, chain } = await subjectClaims(call, policy);
    await changeIdentity(call, async () => ({
      writes: revoke(chain[0], sub),
      entries: [{ type: "identity.token.revoked", resourceId: sub, payload: { audit_id: chain[0] } }],
      result: undefined,
    }));
    return empty(204);
  }),
  ownRoute("catalog", async (call) => {
    if (call.caller.unscoped) throw new ApiError(403, "Only a token with a scope has a catalogue.");
    return listed(call, "catalog", await readCatalogue(call, call.caller));
  }),
  ownRoute("projects", (call) => {
    const { uuid, enabled, domain_id } = projects.table;
    const usable = and(
      eq(enabled, 1),
      sql`${domain_id} in (select uuid from ${domains.table} where enabled)`,
    );
    return list(call, projectCollection, and(usable, inArray(uuid, scopesOf(call.caller.userId, "project"))));
  }),
  ownRoute("domains", (call) => {
    const { uuid, enabled } = domains.table;
    return list(
      call,
      domainCollection,
      and(eq(enabled, 1), inArray(uuid, scopesOf(call.caller.userId, "domain"))),
    );
  }),
  ownRoute("system", async (call) => {
    const held = await call.db.get(withImplied(assignedRoleIds(call.caller.userId, SYSTEM_ID)));
    return listed(call, "system", held.length > 0 ? [{ all: true }] : []);
  }),
];
