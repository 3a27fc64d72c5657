/** A user's roles on one project, one domain or the system. */
import { sql } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import { guard } from "../../db/change.ts";
import { notFound } from "../../errors.ts";
import { type Call, empty, type Route } from "../../http/route.ts";
import { byId, targetOf } from "../conventions/collection.ts";
import { targetedRoute } from "../conventions/collection-routes.ts";
import { list } from "../conventions/listing.ts";
import { missing } from "../conventions/view.ts";
import { roleCollection } from "../directory/roles.ts";
import { domains, projects, roles, users } from "../directory/store.ts";
import { changeIdentity } from "../tokens/revocation.ts";
import { assignmentSubject, revoke } from "../tokens/store.ts";
import { type Assignment, assign, assignedRoleIds, assignments, type ScopeKind, SYSTEM_ID } from "./store.ts";

/** Reads what the path names, and applies the policy before saying that any of it is missing. */
async function findParties(call: Call, kind: ScopeKind, policy: string) {
  const [user_id, role_id] = [call.param("user"), call.param("role")];
  const scope_id = kind === "system" ? SYSTEM_ID : call.param("id");
  const [user, role, project, domain, held] = await call.db.read(
    byId(users, user_id),
    byId(roles, role_id),
    byId(projects, kind === "project" ? scope_id : null),
    byId(domains, kind === "domain" ? scope_id : null),
    roles.one(sql`uuid = ${role_id} and uuid in (${assignedRoleIds(user_id, scope_id)})`),
  );
  call.access.require(policy, {
    ...targetOf("user", user),
    ...targetOf("role", role),
    ...targetOf("project", project),
    ...targetOf("domain", domain),
  });
  if (kind !== "system" && !project && !domain) throw missing(kind, scope_id);
  if (!user) throw missing("user", user_id);
  if (role_id && !role) throw missing("role", role_id);
  const assignment: Assignment = { user_id, kind, scope_id, role_id };
  // The scope has no foreign key, so a guard stands in for one.
  const guards = [project && projects.unchanged(project), domain && domains.unchanged(domain)];
  return { assignment, held: held !== undefined, guards: guards.filter((each) => each !== undefined) };
}

const entry = (event: string, { user_id, kind, scope_id, role_id }: Assignment): Entry => ({
  type: `identity.role_assignment.${event}`,
  resourceId: user_id,
  projects: kind === "project" ? [scope_id] : [],
  payload: { role_id, scope: { [kind]: scope_id } },
});

const notAssigned = () => notFound("The user has no such role assignment.");

function routesOn(kind: ScopeKind): Route[] {
  const all = `${kind === "system" ? "/system" : `/${kind}s/:id`}/users/:user/roles`;
  const one = `${all}/:role`;
  const rule = (verb: string, noun = "grant") =>
    kind === "system" ? `${verb}_system_${noun}_for_user` : `${verb}_${noun}`;

  return [
    targetedRoute("GET", all, rule("list", "grants"), async (call, policy) => {
      const { user_id, scope_id } = (await findParties(call, kind, policy)).assignment;
      return list(call, roleCollection, sql`uuid in (${assignedRoleIds(user_id, scope_id)})`);
    }),
    targetedRoute("GET", one, rule("check"), async (call, policy) => {
      if (!(await findParties(call, kind, policy)).held) throw notAssigned();
      return empty(204);
    }),
    targetedRoute("PUT", one, rule("create"), (call, policy) =>
      changeIdentity(call, async () => {
        const { assignment, held, guards } = await findParties(call, kind, policy);
        if (held) return { writes: [], entries: [], result: empty(204) };
        return {
          writes: [...guards, assign(assignment)],
          entries: [entry("created", assignment)],
          result: empty(204),
        };
      }),
    ),
    targetedRoute("DELETE", one, rule("revoke"), (call, policy) =>
      changeIdentity(call, async () => {
        const { assignment, held } = await findParties(call, kind, policy);
        if (!held) throw notAssigned();
        const { user_id, scope_id, role_id } = assignment;
        const writes = [
          sql`delete from ${assignments} where (user_id, scope_id, role_id) = ${[user_id, scope_id, role_id]}`,
          guard(sql`changes() = 1`),
          ...revoke(assignmentSubject(user_id, scope_id), user_id),
        ];
        return { writes, entries: [entry("deleted", assignment)], result: empty(204) };
      }),
    ),
  ];
}

export const grantRoutes: Route[] = [...routesOn("project"), ...routesOn("domain"), ...routesOn("system")];
