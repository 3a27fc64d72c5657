/** The OpenAPI description of the routes that are not a plain collection's. */
import { inputOf } from "../openapi/conversion.ts";
import { answering, created, done, type Operations, ok } from "../openapi/operation.ts";
import * as s from "../openapi/shapes.ts";
import { creationRequest } from "./application-credentials/creation.ts";
import { credentialKind } from "./application-credentials/routes.ts";
import { FILTERS } from "./assignments/list-routes.ts";
import { INTERFACES } from "./catalogue/store.ts";
import { describeList, listOf, selfLink, shownAs } from "./conventions/description.ts";
import { domainCollection } from "./directory/domains.ts";
import { projectCollection } from "./directory/projects.ts";
import { roleCollection } from "./directory/roles.ts";
import { passwordChange } from "./directory/routes.ts";
import { signInRequest } from "./sign-in/request-schema.ts";

const strings = (names: string) => s.each(names, s.text);
const reference = s.named("Reference", s.object(strings("id name")));
const system = s.object({ all: s.flag });

function versions(): Operations {
  const version = s.named(
    "Version",
    s.object({
      ...strings("id status updated"),
      links: s.list(s.object(strings("rel href"))),
      "media-types": s.list(s.object(strings("base type"))),
    }),
  );
  return {
    "GET /": answering(300)("List versions", s.object({ versions: s.object({ values: s.list(version) }) }), {
      answerHeaders: { Location: s.text },
    }),
    "GET /v3": ok("Show the version", s.object({ version })),
  };
}

function tokens(): Operations {
  const endpoint = s.object({
    ...strings("id url"),
    interface: s.among(INTERFACES),
    ...s.each("region region_id", s.orNull(s.text)),
  });
  const entry = s.named(
    "CatalogEntry",
    s.object({ ...strings("id type name"), endpoints: s.list(endpoint) }),
  );
  const inDomain = s.extended(reference, { domain: reference });
  const token = s.named(
    "Token",
    s.object(
      {
        ...s.each("methods audit_ids", s.texts),
        ...s.each("issued_at expires_at", s.time),
        user: s.extended(inDomain, { password_expires_at: s.orNull(s.text) }),
      },
      {
        project: inDomain,
        domain: reference,
        system,
        ...s.each("is_domain is_admin_project", s.flag),
        roles: s.list(reference),
        application_credential: s.extended(reference, { restricted: s.flag }),
        catalog: s.list(entry),
      },
    ),
  );
  const subject = { "X-Subject-Token": s.noted("The token itself.", s.text) };
  const headers = s.object(subject);
  const shared = {
    query: s.some({ nocatalog: s.noted("With any value, leaves out the catalogue.", s.text) }),
    answerHeaders: subject,
  };
  return {
    "POST /v3/auth/tokens": created("Issue a token", s.object({ token }), {
      ...shared,
      body: inputOf(signInRequest),
    }),
    "GET /v3/auth/tokens": ok("Validate a token", s.object({ token }), { ...shared, headers }),
    "DELETE /v3/auth/tokens": done("Revoke a token", { headers }),
    "GET /v3/auth/catalog": ok("Show the caller's catalog", listOf("catalog", entry)),
    "GET /v3/auth/projects": describeList("List the caller's projects", projectCollection),
    "GET /v3/auth/domains": describeList("List the caller's domains", domainCollection),
    "GET /v3/auth/system": ok("Show the caller's system access", listOf("system", system)),
  };
}

function grants(scope: string, path: string): Operations {
  const all = `/v3/${path}/users/:user/roles`;
  return {
    [`GET ${all}`]: describeList(`List a user's ${scope} roles`, roleCollection),
    [`GET ${all}/:role`]: done(`Check a user's ${scope} role`),
    [`PUT ${all}/:role`]: done(`Grant a user's ${scope} role`),
    [`DELETE ${all}/:role`]: done(`Revoke a user's ${scope} role`),
  };
}

function assignments(): Operations {
  const party = s.named("Party", s.object({ id: s.text }, { name: s.text, domain: reference }));
  const assignment = s.named(
    "RoleAssignment",
    s.object({
      scope: s.some({ project: party, domain: party, system }),
      user: party,
      role: party,
      links: s.object({ assignment: s.text }),
    }),
  );
  const role = s.named("RoleReference", s.extended(reference, { links: selfLink }));
  const inferences = s.named("RoleInferences", s.object({ prior_role: role, implies: s.list(role) }));
  const inference = s.object({
    role_inference: s.object({ prior_role: role, implies: role }),
    links: selfLink,
  });
  const IMPLIED = "/v3/roles/:id/implies/:implied";
  return {
    ...grants("project", "projects/:id"),
    ...grants("domain", "domains/:id"),
    ...grants("system", "system"),
    "GET /v3/role_assignments": ok("List role assignments", listOf("role_assignments", assignment), {
      query: s.some({ ...s.each([...FILTERS.keys()], s.text), ...s.each("effective include_names", s.flag) }),
    }),
    "GET /v3/role_inferences": ok("List role inferences", listOf("role_inferences", inferences)),
    "GET /v3/roles/:id/implies": ok(
      "List implied roles",
      s.object({ role_inference: inferences, links: selfLink }),
    ),
    [`GET ${IMPLIED}`]: ok("Show an implied role", inference),
    [`PUT ${IMPLIED}`]: created("Add an implied role", inference),
    [`DELETE ${IMPLIED}`]: done("Remove an implied role"),
  };
}

export function identityOperations(): Operations {
  const CREDENTIALS = "/v3/users/:user/application_credentials";
  const credential = shownAs(credentialKind);
  return {
    ...versions(),
    ...tokens(),
    ...assignments(),
    "GET /v3/users/:id/projects": describeList("List a user's projects", projectCollection),
    "POST /v3/users/:id/password": done("Change a user's password", { body: inputOf(passwordChange) }),
    [`GET ${CREDENTIALS}`]: describeList("List application credentials", credentialKind),
    [`POST ${CREDENTIALS}`]: created(
      "Create an application credential",
      s.object({ application_credential: s.extended(credential, { secret: s.text }) }),
      { body: inputOf(creationRequest) },
    ),
    [`GET ${CREDENTIALS}/:id`]: ok(
      "Show an application credential",
      s.object({ application_credential: credential }),
    ),
    [`DELETE ${CREDENTIALS}/:id`]: done("Delete an application credential"),
  };
}
