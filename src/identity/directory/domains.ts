import { sql } from "drizzle-orm";
import { ApiError } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import { assignments } from "../assignments/store.ts";
import { byId, defineCollection } from "../conventions/collection.ts";
import { missing } from "../conventions/view.ts";
import { revoke } from "../tokens/store.ts";
import { removeChildrenOfProjects, removeChildrenOfUsers } from "./removal.ts";
import { domains, projects, users } from "./store.ts";

export async function requireDomain(call: Call, id: string): Promise<void> {
  if (!(await call.db.get(byId(domains, id)))) throw missing("domain", id);
}

export const domainCollection = defineCollection({
  name: "domain",
  resource: domains,
  alongside: (domain, before) => (before?.enabled && !domain.enabled ? revoke(domain.uuid) : []),
  // Its tokens were revoked when it was disabled.
  async removal(_call, { uuid, enabled }) {
    if (enabled) throw new ApiError(403, "Cannot delete a domain that is enabled. Disable it first.");
    return [
      ...removeChildrenOfUsers(sql`select uuid from ${users.table} where domain_id = ${uuid}`),
      ...removeChildrenOfProjects(sql`select uuid from ${projects.table} where domain_id = ${uuid}`),
      sql`delete from ${assignments} where scope_id = ${uuid}`,
      sql`delete from ${users.table} where domain_id = ${uuid}`,
      sql`delete from ${projects.table} where domain_id = ${uuid}`,
    ];
  },
});
