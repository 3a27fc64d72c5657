/** `GET /v3/role_assignments`: every assignment that passes the filters, in one query. */
import { and, type SQL, sql } from "drizzle-orm";
import type { RawRow } from "../../db/database.ts";
import { invalid } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import { homeDomain } from "../conventions/collection.ts";
import { targetedRoute } from "../conventions/collection-routes.ts";
import { isOn } from "../conventions/input.ts";
import { unknownParameter } from "../conventions/listing.ts";
import { listed } from "../conventions/view.ts";
import { domains, projects, roles, users } from "../directory/store.ts";
import { assignments, implications } from "./store.ts";

const MOST_LISTED = 20_000;

export const FILTERS = new Map<string, (value: string) => SQL>([
  ["user.id", (id) => sql`user_id = ${id}`],
  ["role.id", (id) => sql`role_id = ${id}`],
  ["scope.project.id", (id) => sql`kind = 'project' and scope_id = ${id}`],
  ["scope.domain.id", (id) => sql`kind = 'domain' and scope_id = ${id}`],
  ["scope.system", () => sql`kind = 'system'`],
  // There are no groups and nothing is inherited, and a project's subtree is the project alone.
  ["group.id", () => sql`false`],
  ["scope.OS-INHERIT:inherited_to", () => sql`false`],
  ["include_subtree", () => sql`true`],
]);

function statement(effective: boolean, where: SQL | undefined): SQL {
  const implied = sql`union select user_id, kind, scope_id, implied_id, assigned_id
    from held join ${implications} on prior_id = role_id`;
  return sql`with recursive held(user_id, kind, scope_id, role_id, assigned_id) as (
      select user_id, kind, scope_id, role_id, role_id from ${assignments} ${effective ? implied : sql``})
    select user_id, kind, scope_id, role_id, min(assigned_id) as assigned_id, max(assigned_id = role_id) as direct,
      role.name as role_name, holder.name as user_name, project.name as project_name,
      home.uuid as home_id, home.name as home_name, domain.uuid as domain_id, domain.name as domain_name
    from held
      join ${roles.table} as role on role.uuid = role_id
      join ${users.table} as holder on holder.uuid = user_id
      join ${domains.table} as home on home.uuid = holder.domain_id
      left join ${projects.table} as project on project.uuid = scope_id
      left join ${domains.table} as domain on domain.uuid = coalesce(project.domain_id, scope_id)
    where ${where ?? sql`true`} group by user_id, scope_id, role_id limit ${MOST_LISTED + 1}`;
}

function show(call: Call, row: RawRow, withNames: boolean) {
  const party = (id: unknown, name: unknown, domain?: unknown) => (withNames ? { id, name, domain } : { id });
  const domain = party(row.domain_id, row.domain_name);
  const scope = row.kind === "project" ? party(row.scope_id, row.project_name, domain) : domain;
  const on = row.kind === "system" ? "system" : `${row.kind}s/${row.scope_id}`;
  return {
    scope: { [String(row.kind)]: row.kind === "system" ? { all: true } : scope },
    user: party(row.user_id, row.user_name, party(row.home_id, row.home_name)),
    role: party(row.role_id, row.role_name),
    links: {
      assignment: `${call.base}/v3/${on}/users/${row.user_id}/roles/${row.direct ? row.role_id : row.assigned_id}`,
    },
  };
}

export const assignmentListRoutes: Route[] = [
  targetedRoute("GET", "/role_assignments", "list_role_assignments", async (call, policy) => {
    call.access.require(policy, { "target.domain_id": homeDomain(call) });
    const { effective, include_names, ...filters } = Object.fromEntries(call.url.searchParams);
    const conditions = Object.entries(filters).map(([name, value]) => {
      const filter = FILTERS.get(name);
      if (!filter) throw unknownParameter(name);
      return filter(value);
    });
    const visible = call.access.where(policy, { "target.domain_id": sql`domain.uuid` });
    const rows = await call.db.get({
      statement: statement(isOn(effective), and(visible, ...conditions)),
      decode: (found) => found,
    });
    if (rows.length > MOST_LISTED) throw invalid(`More than ${MOST_LISTED} assignments match. Add a filter.`);
    return listed(
      call,
      "role_assignments",
      rows.map((row) => show(call, row, isOn(include_names))),
    );
  }),
];
