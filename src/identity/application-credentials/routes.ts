import { and, eq } from "drizzle-orm";
import { ApiError } from "../../errors.ts";
import { type Call, empty, json, type Method, type OpenCall, type Route } from "../../http/route.ts";
import * as s from "../../openapi/shapes.ts";
import { entryFor } from "../conventions/collection.ts";
import { targetedRoute } from "../conventions/collection-routes.ts";
import { readSmallBody } from "../conventions/input.ts";
import { list } from "../conventions/listing.ts";
import { missing, view } from "../conventions/view.ts";
import { changeIdentity } from "../tokens/revocation.ts";
import { revoke } from "../tokens/store.ts";
import { timestamp } from "../tokens/view.ts";
import { createCredential, creationRequest } from "./creation.ts";
import { type ApplicationCredential, applicationCredentials } from "./store.ts";

const { table } = applicationCredentials;

export const credentialKind = {
  name: "application_credential",
  resource: applicationCredentials,
  derive: ({ uuid, user_id, project_id, expires_at }: ApplicationCredential, call: OpenCall) => ({
    system: project_id === null ? "all" : null,
    // Keystone gives this one time no zone, and clients parse it so.
    expires_at: expires_at === null ? null : timestamp(expires_at).slice(0, -1),
    links: { self: `${call.base}/v3/users/${user_id}/application_credentials/${uuid}` },
  }),
  shows: () => ({
    system: s.orNull(s.among(["all"])),
    expires_at: s.noted("In UTC, with no zone.", s.orNull(s.text)),
    roles: s.list(s.object({ id: s.text, name: s.text })),
  }),
};

async function findCredential(call: Call): Promise<ApplicationCredential> {
  const where = and(eq(table.user_id, call.param("user")), eq(table.uuid, call.param("id")));
  const credential = await call.db.get(applicationCredentials.one(where));
  if (!credential) throw missing("application credential", call.param("id"));
  return credential;
}

const route = (method: Method, below: string, rule: string, handle: (call: Call) => Promise<Response>) =>
  targetedRoute(method, `/users/:user/application_credentials${below}`, rule, (call, policy) => {
    call.access.require(policy, { user_id: call.param("user") });
    if (method !== "GET" && call.caller.restricted) {
      throw new ApiError(403, "Only an unrestricted application credential can make or delete others.");
    }
    return handle(call);
  });

export const applicationCredentialRoutes: Route[] = [
  route("GET", "", "list_application_credentials", (call) =>
    list(call, credentialKind, eq(table.user_id, call.param("user"))),
  ),
  route("POST", "", "create_application_credential", async (call) => {
    const { application_credential: wanted } = await readSmallBody(call.request, creationRequest);
    const { credential, secret } = await createCredential(call, wanted);
    return json({ [credentialKind.name]: { ...view(call, credentialKind, credential), secret } }, 201, {
      "Cache-Control": "no-store",
    });
  }),
  route("GET", "/:id", "get_application_credential", async (call) =>
    json({ [credentialKind.name]: view(call, credentialKind, await findCredential(call)) }),
  ),
  route("DELETE", "/:id", "delete_application_credential", (call) =>
    changeIdentity(call, async () => {
      const credential = await findCredential(call);
      const { uuid, user_id } = credential;
      return {
        writes: [...applicationCredentials.remove(credential), ...revoke(uuid, user_id)],
        entries: [entryFor(credentialKind.name, "deleted", credential, { user_id })],
        result: empty(204),
      };
    }),
  ),
];
