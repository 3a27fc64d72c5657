import { eq, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { invalid } from "../../errors.ts";
import { assignments } from "../assignments/store.ts";
import { defineCollection } from "../conventions/collection.ts";
import { isOn } from "../conventions/input.ts";
import { revoke } from "../tokens/store.ts";
import { requireDomain } from "./domains.ts";
import { removeChildrenOfProjects } from "./removal.ts";
import { projects } from "./store.ts";

/** How many of the comma-separated tags the project has, and how many there are. */
function tagCounts(text: string) {
  const wanted = [...new Set(text.split(","))];
  const held = sql`(select count(*) from json_each(${JSON.stringify(wanted)})
    where value in (select value from json_each(${projects.table.tags})))`;
  return { all: sql`${held} = ${wanted.length}`, any: sql`${held} > 0` };
}

export const projectCollection = defineCollection({
  name: "project",
  resource: projects,
  derive: (project) => ({ parent_id: project.domain_id, description: project.description ?? "" }),
  filters: {
    parent_id: (id) => eq(projects.table.domain_id, id),
    is_domain: (value) => (isOn(value) ? sql`false` : sql`true`),
    tags: (text) => tagCounts(text).all,
    "tags-any": (text) => tagCounts(text).any,
    "not-tags": (text) => sql`not (${tagCounts(text).all})`,
    "not-tags-any": (text) => sql`not (${tagCounts(text).any})`,
  },
  // Deleting a project takes its roles away, so the policy must know whether anybody holds one.
  async inspect(call, { uuid, creator_project_id }) {
    const isAssigned = sql`exists (select 1 from ${assignments} where scope_id = ${uuid})`;
    const assigned = await call.db.get({
      statement: sql`select ${isAssigned} as assigned`,
      decode: ([row]) => Number(row?.assigned),
    });
    return {
      target: {
        "target.project.creator_project_id": creator_project_id,
        "target.project.has_assignments": assigned === 1,
      },
      holds: guard(sql`${isAssigned} = ${assigned}`),
    };
  },
  origin({ caller: { credentials } }) {
    const project = credentials !== "unrestricted" && credentials.project_id;
    return { creator_project_id: typeof project === "string" ? project : null };
  },
  async complete(call, project) {
    if ((project.parent_id ?? project.domain_id) !== project.domain_id) {
      throw invalid(
        "Projects within projects are not supported: parent_id can only be the project's domain.",
      );
    }
    await requireDomain(call, project.domain_id);
    return project;
  },
  // A token carries the project's name, on which a policy may depend.
  alongside: (project, before) =>
    before?.enabled && (!project.enabled || project.name !== before.name) ? revoke(project.uuid) : [],
  removal: async (_call, { uuid }) => [...removeChildrenOfProjects(sql`${uuid}`), ...revoke(uuid)],
});
