/** Who may read the network API's events: those who may read the resource, and of it only what they may. */
import { and, sql } from "drizzle-orm";
import type { Audience, Logged, Subject, Viewer } from "../changelog/audience.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import { readable, ruleFor, targetOf } from "./conventions/authorising.ts";
import type { Collection, Session } from "./conventions/definition.ts";
import { pathsOf } from "./conventions/endpoints.ts";
import { rowsOf, visibleTo } from "./conventions/reading.ts";
import { registry, sessionFor } from "./dispatch.ts";
import { networkRules } from "./policy.ts";
import { portCollection } from "./ports/rules.ts";

const byMember = new Map(registry.collections.map((of) => [of.member, of]));
const OTHER_RULES = new Map([
  ["quota", "get_quota"],
  ["l3_agent", "get_l3-routers"],
]);

const subjectOf = (type: string) => type.slice(0, type.indexOf("."));
const objectOr = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

function viewOfRow(session: Session, of: Collection, { projects, payload }: Logged): JsonObject | undefined {
  const row = objectOr(payload[of.member]);
  const owner = row.project_id ?? projects[0];
  // A rule and its group have one owner. Nothing says whose a port's network was, so that gives no rights.
  const owners = { "ext_parent:project_id": projects.at(-1), "security_group:project_id": owner };
  const facts = { ...row, ...owners, project_id: owner };
  const target = targetOf(session, of, facts);
  const rule = ruleFor("get", of);
  if (!session.access.allows(rule, target)) return undefined;

  const { attributes, fields } = registry.shapeOf(of);
  const isShown = ([name]: [string, unknown]) =>
    attributes.has(name) &&
    (!networkRules.has(`${rule}:${name}`) || session.access.allows(`${rule}:${name}`, target));
  const shown = (entries: [string, unknown][]) => Object.fromEntries(entries.filter(isShown));
  // The log has these under their fields' names.
  const previous = Object.entries(objectOr(payload.previous)).map(([name, value]): [string, unknown] => [
    fields.get(name)?.as ?? name,
    value,
  ]);
  return {
    ...payload,
    ...(of.member in payload && { [of.member]: shown(Object.entries(row)) }),
    ...("previous" in payload && { previous: shown(previous) }),
  };
}

export const networkEvents: Audience = {
  claims: (type) =>
    byMember.has(subjectOf(type)) || OTHER_RULES.has(subjectOf(type)) || type.startsWith("tag."),
  async open(viewer) {
    const session = await sessionFor(viewer, viewer.caller);
    const { seesAll, caller, access } = session;
    return {
      isWide: seesAll,
      view(entry) {
        const { type, projects, payload } = entry;
        if (!seesAll && !(caller.projectId && projects.includes(caller.projectId))) return undefined;
        const rule = OTHER_RULES.get(subjectOf(type));
        if (rule) return access.allows(rule, { project_id: projects[0] }) ? payload : undefined;
        const of =
          byMember.get(subjectOf(type)) ??
          registry.collections.find(({ plural }) => plural === payload.parent_resource);
        return of && viewOfRow(session, of, entry);
      },
    };
  },
};

export async function portSubject(viewer: Viewer, id: string): Promise<Subject | undefined> {
  const session = await sessionFor(viewer, viewer.caller);
  const conditions = [
    sql`uuid = ${id}`,
    visibleTo(session, portCollection),
    readable(session, portCollection),
  ];
  const [port] = await session.db.get(rowsOf(session, portCollection, and(...conditions)));
  return port && { id: port.uuid, name: port.name || null };
}

/** The type of entry that a `POST` to each collection writes, by the route's path. */
export const creationEntries = (): [path: string, type: string][] =>
  registry.collections.flatMap((of) =>
    pathsOf(of).map((path): [string, string] => [`/v2.0${path}`, `${of.member}.create.end`]),
  );
