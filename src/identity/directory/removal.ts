/** What goes with a user or a project. Each takes a query for ids, so that a whole domain goes in one batch. */
import { type SQL, sql } from "drizzle-orm";
import { applicationCredentials } from "../application-credentials/store.ts";
import { assignments } from "../assignments/store.ts";
import { users } from "./store.ts";

export const removeChildrenOfUsers = (ids: SQL): SQL[] => [
  sql`delete from ${applicationCredentials.table} where user_id in (${ids})`,
  sql`delete from ${assignments} where user_id in (${ids})`,
];

export const removeChildrenOfProjects = (ids: SQL): SQL[] => [
  sql`delete from ${applicationCredentials.table} where project_id in (${ids})`,
  sql`delete from ${assignments} where scope_id in (${ids})`,
  sql`update ${users.table} set default_project_id = null, revision = revision + 1
    where default_project_id in (${ids})`,
];
