import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { conflict } from "../../errors.ts";
import { applicationCredentials } from "../application-credentials/store.ts";
import { assignments, implications } from "../assignments/store.ts";
import { defineCollection } from "../conventions/collection.ts";
import { revoke, roleSubject } from "../tokens/store.ts";
import { type Role, roles } from "./store.ts";

/** Policy rules ignore a role's case, so `Admin` would be a second `admin`. */
const isNamesake = ({ uuid, name }: Role) => sql`lower(name) = ${name.toLowerCase()} and uuid <> ${uuid}`;

export const roleCollection = defineCollection({
  name: "role",
  resource: roles,
  filters: { domain_id: (id) => (id === "None" ? sql`true` : sql`false`) },
  async complete(call, role) {
    const namesake = await call.db.get(roles.one(isNamesake(role)));
    if (namesake) throw conflict(`There is a role named ${namesake.name} already.`);
    return role;
  },
  alongside: (role, before) => [
    guard(sql`not exists (select 1 from ${roles.table} where ${isNamesake(role)})`),
    ...(before && before.name !== role.name ? revoke(roleSubject(before.name)) : []),
  ],
  removal: async (_call, { uuid, name }) => [
    sql`delete from ${assignments} where role_id = ${uuid}`,
    sql`delete from ${implications} where ${uuid} in (prior_id, implied_id)`,
    sql`update ${applicationCredentials.table} set revision = revision + 1,
      roles = (select json_group_array(json(value)) from json_each(roles) where value ->> 'id' <> ${uuid})
      where instr(roles, ${uuid})`,
    ...revoke(roleSubject(name)),
  ],
});
