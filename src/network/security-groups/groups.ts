import { sql } from "drizzle-orm";
import * as v from "valibot";
import { guard } from "../../db/change.ts";
import { isAmong } from "../../resources/page.ts";
import { transact } from "../conventions/batch.ts";
import { type Collection, defineCollection, type Session } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { equalsOneOf, equalsText } from "../conventions/matching.ts";
import * as is from "../conventions/scalars.ts";
import { DEFAULT_NAME } from "./name-schema.ts";
import { statefulByDefault } from "./statefulness.ts";
import { type SecurityGroup, securityGroups } from "./store.ts";

const { table } = securityGroups;

/**
 * The ids of the projects' default groups, by project. Those that are missing are committed first, in a change
 * of their own, so that they stay whatever becomes of the request that needed them.
 */
export async function ensureDefaultGroups(session: Session, owners: string[]): Promise<Map<string, string>> {
  const projects = [...new Set(owners)].filter(Boolean);
  if (projects.length === 0) return new Map();
  return transact(session, async (batch) => {
    const found = await session.db.get(securityGroups.all(isAmong(table.default_for, projects)));
    const served = new Set(found.map((group) => group.project_id));
    const missing = projects.filter(
      (project_id) =>
        !served.has(project_id) && session.access.allows("create_default_security_group", { project_id }),
    );
    if (missing.length > 0) {
      batch.write(
        guard(sql`not exists (select 1 from ${table} where ${isAmong(table.default_for, missing)})`),
      );
    }
    const made = await batch.create(
      groupCollection,
      missing.map((project) => ({
        project_id: project,
        default_for: project,
        name: DEFAULT_NAME,
        description: "Default security group",
      })),
    );
    return new Map([...found, ...made].map((group) => [group.project_id, group.uuid]));
  });
}

/** A list shows the default group of the project that it asks about, or else of the caller's. */
export async function ensureListedDefault(session: Session): Promise<void> {
  const { searchParams } = session.url;
  const project = searchParams.get("project_id") ?? searchParams.get("tenant_id") ?? session.caller.projectId;
  if (!session.param("id") && v.is(is.string(), project))
    await ensureDefaultGroups(session, [String(project)]);
}

/** `group-rules.ts` adds its rules, and `ports.ts` its members. */
export const groupCollection: Collection<SecurityGroup> = defineCollection({
  resource: securityGroups,
  member: "security_group",
  plural: "security_groups",
  notFound: (id) => fault(404, "SecurityGroupNotFound", `Security group ${id} does not exist`),
  quota: "security_group",
  rbacType: "security_group",
  lenientMarker: true,
  firstRevision: 1,

  filters: {
    // Every project has one of this name, so its index is of no use.
    name: (names) =>
      (names.includes(DEFAULT_NAME) ? equalsOneOf : equalsText)(securityGroups.table.name, names),
  },

  beforeRead: ensureListedDefault,
  async beforeCreate({ session }, items) {
    const ordinary = items.filter(({ row }) => row.default_for === null);
    if (ordinary.length === 0) return;
    const projects = ordinary.map(({ row }) => row.project_id);
    await ensureDefaultGroups(session, projects);
    const isStateful = await statefulByDefault(session, projects);
    for (const { row, given } of ordinary) row.stateful = given.stateful ?? isStateful(row.project_id);
  },
  beforeUpdate(_, { before, given }) {
    if (before.default_for !== null && given.name !== undefined) {
      throw fault(409, "SecurityGroupCannotUpdateDefault", "Updating default security group not allowed.");
    }
  },
  beforeDelete({ session }, groups) {
    if (!session.isAdmin && groups.some((group) => group.default_for !== null)) {
      const message = "Insufficient rights for removing default security group.";
      throw fault(409, "SecurityGroupCannotRemoveDefault", message);
    }
  },
});
