/** Who may read the identity API's events. */
import { type SQL, sql } from "drizzle-orm";
import { type Audience, byPrefix } from "../changelog/audience.ts";
import { users } from "./directory/store.ts";

const RULES = {
  "identity.": "list_users",
  "identity.project.": "list_projects",
  "identity.domain.": "list_domains",
  "identity.role.": "list_roles",
  "identity.role_assignment.": "list_role_assignments",
  "identity.application_credential.": "list_application_credentials",
};

export const identityEvents: Audience = {
  claims: (type) => type.startsWith("identity."),
  open({ access, caller }) {
    // A rule that holds with no target holds of every domain. Some hold for any domain's manager, so one is asked of all.
    const isWide = access.allows("identity:list_users");
    return {
      isWide,
      view({ type, resourceId, actor, projects, payload }) {
        if (isWide && access.allows(`identity:${byPrefix(RULES, type)}`)) return payload;
        if (!caller.projectId || !projects.includes(caller.projectId)) return undefined;
        const isAllowed = type.startsWith("identity.project.")
          ? access.allows("identity:get_project", { "target.project.id": resourceId })
          : actor === caller.userId;
        return isAllowed ? payload : undefined;
      },
    };
  },
};

export const nameOfUser = (id: SQL): SQL => sql`(select name from ${users.table} where uuid = ${id})`;
