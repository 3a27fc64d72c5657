import { type SQL, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { invalid } from "../../errors.ts";
import type { OpenCall } from "../../http/route.ts";
import * as s from "../../openapi/shapes.ts";
import { isAmong } from "../../resources/page.ts";
import { assignments } from "../assignments/store.ts";
import { unauthorized } from "../caller.ts";
import { byId, defineCollection, entryFor } from "../conventions/collection.ts";
import { MANAGED_ROLES } from "../policy.ts";
import { provePassword } from "../sign-in/methods.ts";
import { hashPassword } from "../sign-in/passwords.ts";
import { changeIdentity } from "../tokens/revocation.ts";
import { revokeUser } from "../tokens/store.ts";
import { requireDomain } from "./domains.ts";
import { removeChildrenOfUsers } from "./removal.ts";
import { projects, roles, type User, users } from "./store.ts";

/**
 * Whoever can set a user's password gains that user's roles, so the policy must know how far those reach:
 * `cloud` beyond the user's own domain, `domain` to a role that a manager cannot give, or else `managed`.
 */
function reachOf({ uuid, domain_id }: User): SQL {
  const holds = (what: SQL) => sql`exists (select 1 from ${assignments} where user_id = ${uuid} and ${what})`;
  const ownProjects = sql`select uuid from ${projects.table} where domain_id = ${domain_id} and not is_admin`;
  const managed = sql`select uuid from ${roles.table} where ${isAmong(roles.table.name, MANAGED_ROLES)}`;
  return sql`case when ${holds(sql`scope_id <> ${domain_id} and scope_id not in (${ownProjects})`)} then 'cloud'
    when ${holds(sql`role_id not in (${managed})`)} then 'domain' else 'managed' end`;
}

export const userCollection = defineCollection({
  name: "user",
  resource: users,
  derive: (user) => ({ default_project_id: user.default_project_id ?? undefined }),
  shows: () => ({ default_project_id: s.text }),
  async inspect(call, user) {
    const reach = await call.db.get({
      statement: sql`select ${reachOf(user)} as reach`,
      decode: ([row]) => String(row?.reach),
    });
    return { target: { "target.user.reach": reach }, holds: guard(sql`${reachOf(user)} = ${reach}`) };
  },
  async complete(call, user) {
    await requireDomain(call, user.domain_id);
    if (user.password === undefined) return user;
    return { ...user, password_hash: user.password === null ? null : await hashPassword(user.password) };
  },
  alongside: (user, before) =>
    before?.enabled && (!user.enabled || user.password_hash !== before.password_hash)
      ? revokeUser(user.uuid)
      : [],
  removal: async (_call, { uuid }) => [...removeChildrenOfUsers(sql`${uuid}`), ...revokeUser(uuid)],
});

/** The old password is the proof, so no token is needed. */
export async function changeOwnPassword(call: OpenCall, id: string, old: string, password: string) {
  if (old === password) throw invalid("The new password must differ from the old one.");
  const { user: proven } = await provePassword(call, { id, password: old });
  const password_hash = await hashPassword(password);
  await changeIdentity({ ...call, actor: id }, async () => {
    const user = await call.db.get(byId(users, id));
    if (!user?.enabled || user.password_hash !== proven.password_hash) {
      throw unauthorized("The user was changed meanwhile. Sign in again.");
    }
    const { row, writes } = users.update(user, { password_hash });
    const entry = entryFor("user", "updated", row, { changed: ["password_hash"], address: call.address });
    return { writes: [...writes, ...revokeUser(id)], entries: [entry], result: undefined };
  });
}
