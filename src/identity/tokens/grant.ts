/** What a user holds in one scope, as the record has it now. */
import { eq, type SQL, sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { assignedRoleIds, SYSTEM_ID, withImplied } from "../assignments/store.ts";
import {
  type Domain,
  type DomainReference,
  domainOf,
  domains,
  isDomain,
  isReferenced,
  type Project,
  projects,
  type Reference,
  type Role,
  type User,
  users,
} from "../directory/store.ts";
import type { Rights } from "./claims.ts";
import { latestMark } from "./store.ts";

export interface Account {
  user: User;
  domain: Domain;
  /** The highest revocation mark when the user was read. */
  seen: number;
}

export type WantedScope = { system: true } | { domain: DomainReference } | { project: Reference };

export interface Grant extends Account {
  scope?: { system: true } | { domain: Domain; project?: Project };
  roles: Role[];
  /** The user's roles there that do not count. */
  withheld?: Role[];
}

/** Undefined for a user who is unknown or disabled. `more` is read on the same snapshot. */
export async function readAccount<More extends Query<unknown>[]>(
  context: Context,
  where: SQL,
  ...more: More
) {
  const [user, domain, seen, ...rest] = await context.db.read(
    users.one(where),
    domainOf(users, where),
    latestMark(),
    ...more,
  );
  const account: Account | undefined = user?.enabled && domain?.enabled ? { user, domain, seen } : undefined;
  return [account, ...rest] as const;
}

async function readScope({ db }: Context, userId: string, wanted: WantedScope) {
  const rolesOn = (scopeId: string | SQL) => withImplied(assignedRoleIds(userId, scopeId));
  if ("system" in wanted) return { scope: wanted, roles: await db.get(rolesOn(SYSTEM_ID)) };
  if ("domain" in wanted) {
    const where = isDomain(wanted.domain);
    const id = sql`(select uuid from ${domains.table} where ${where})`;
    const [domain, roles] = await db.read(domains.one(where), rolesOn(id));
    return domain?.enabled ? { scope: { domain }, roles } : undefined;
  }
  const where = isReferenced(projects, wanted.project);
  const id = sql`(select uuid from ${projects.table} where ${where})`;
  const [project, domain, roles] = await db.read(projects.one(where), domainOf(projects, where), rolesOn(id));
  return project?.enabled && domain?.enabled ? { scope: { domain, project }, roles } : undefined;
}

/** Undefined unless the scope is enabled, and the user has a role there that `counts`. */
export async function grantIn(
  context: Context,
  account: Account,
  wanted: WantedScope,
  counts: (role: Role) => boolean = () => true,
): Promise<Grant | undefined> {
  const found = await readScope(context, account.user.uuid, wanted);
  const roles = found?.roles.filter(counts) ?? [];
  if (!found || roles.length === 0) return undefined;
  return { ...account, scope: found.scope, roles, withheld: found.roles.filter((role) => !counts(role)) };
}

export const unscopedGrant = (account: Account): Grant => ({ ...account, roles: [] });

/** In the user's default project if they can use it, and otherwise unscoped. */
export async function defaultGrant(context: Context, account: Account): Promise<Grant> {
  const id = account.user.default_project_id;
  return (id && (await grantIn(context, account, { project: { id } }))) || unscopedGrant(account);
}

/** The grant that a token stands for. */
export async function grantBehind(
  context: Context,
  { sub, scope, roles }: Rights,
): Promise<Grant | undefined> {
  const [account] = await readAccount(context, eq(users.table.uuid, sub));
  if (!account || !scope) return account && unscopedGrant(account);
  const { id } = scope;
  const wanted = {
    system: { system: true },
    domain: { domain: { id } },
    project: { project: { id } },
  } as const;
  return grantIn(context, account, wanted[scope.kind], (role) => roles.includes(role.name));
}

function scopeClaim(scope: Grant["scope"]): Rights["scope"] {
  if (!scope || "system" in scope) return scope && { kind: "system", id: SYSTEM_ID };
  const { domain, project } = scope;
  if (!project) return { kind: "domain", id: domain.uuid };
  return {
    kind: "project",
    id: project.uuid,
    name: project.name,
    domain: domain.uuid,
    admin: project.is_admin,
  };
}

export const rightsOf = ({ user, scope, roles, withheld = [] }: Grant): Rights => ({
  sub: user.uuid,
  domain: user.domain_id,
  scope: scopeClaim(scope),
  roles: roles.map((role) => role.name),
  ...(withheld.length > 0 && { withheld: withheld.map((role) => role.name) }),
});
