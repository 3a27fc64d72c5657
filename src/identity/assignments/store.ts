/** Who holds which role where, and which roles come with others. */
import { type SQL, sql } from "drizzle-orm";
import { index, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Query } from "../../db/database.ts";
import { type Role, roles, users } from "../directory/store.ts";

export type ScopeKind = "project" | "domain" | "system";
export const SYSTEM_ID = "all";

const roleId = () =>
  text()
    .notNull()
    .references(() => roles.table.uuid);

export const assignments = sqliteTable(
  "role_assignments",
  {
    user_id: text()
      .notNull()
      .references(() => users.table.uuid),
    kind: text().$type<ScopeKind>().notNull(),
    /** A project's id, a domain's, or SYSTEM_ID. No two of those are alike. */
    scope_id: text().notNull(),
    role_id: roleId(),
  },
  (table) => [
    primaryKey({ columns: [table.user_id, table.scope_id, table.role_id] }),
    index("role_assignments_scope_id").on(table.scope_id),
  ],
);

export type Assignment = typeof assignments.$inferSelect;

export const implications = sqliteTable(
  "implied_roles",
  { prior_id: roleId(), implied_id: roleId() },
  (table) => [primaryKey({ columns: [table.prior_id, table.implied_id] })],
);

export const assign = ({ user_id, kind, scope_id, role_id }: Assignment): SQL =>
  sql`insert or ignore into ${assignments} (user_id, kind, scope_id, role_id)
    values ${[user_id, kind, scope_id, role_id]}`;

export const imply = (prior: Role, implied: Role): SQL =>
  sql`insert or ignore into ${implications} (prior_id, implied_id) values ${[prior.uuid, implied.uuid]}`;

export const assignedRoleIds = (userId: string, scopeId: string | SQL): SQL =>
  sql`select role_id from ${assignments} where user_id = ${userId} and scope_id = ${scopeId}`;

/** The roles whose ids `seed` selects, and all that they imply. */
export const withImplied = (seed: SQL): Query<Role[]> =>
  roles.all(sql`uuid in (with recursive held(role_id) as (
    ${seed} union select implied_id from ${implications} join held on prior_id = held.role_id
  ) select role_id from held)`);

/** The ids of the projects, the domains or the system on which the user has a role. */
export const scopesOf = (userId: string, kind: ScopeKind): SQL =>
  sql`(select scope_id from ${assignments} where user_id = ${userId} and kind = ${kind})`;
