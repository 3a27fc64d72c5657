/** The credentials of a reader who is no user, for what reads on behalf of a project or of the system. */
import { sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import type { Credentials } from "../policy/evaluate.ts";
import { isAmong } from "../resources/page.ts";
import { domains, projects } from "./directory/store.ts";
import { outsideKeystone } from "./outside/caller.ts";

const READER = {
  roles: ["reader"],
  project_id: null,
  domain_id: null,
  system_scope: null,
  is_admin_project: false,
};

export const SYSTEM_READER: Credentials = { ...READER, system_scope: "all" };

/** By id. A project that is gone is left out. An outside Keystone's are all taken to exist. */
export async function projectReaders(
  { env, db }: Context,
  ids: string[],
): Promise<Map<string, Credentials | "disabled">> {
  if (outsideKeystone(env)) return new Map(ids.map((id) => [id, { ...READER, project_id: id }]));
  const isWanted = isAmong(projects.table.uuid, ids);
  const [found, theirDomains] = await db.read(
    projects.all(isWanted),
    domains.all(sql`uuid in (select domain_id from ${projects.table} where ${isWanted})`),
  );
  return new Map(
    found.map(({ uuid, name, domain_id, enabled }) => [
      uuid,
      enabled && theirDomains.some((domain) => domain.uuid === domain_id && domain.enabled)
        ? { ...READER, project_id: uuid, project_name: name, project_domain_id: domain_id }
        : "disabled",
    ]),
  );
}
