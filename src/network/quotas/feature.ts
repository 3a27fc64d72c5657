/** A project's limits. Anyone may read those of the project that they are signed in to. */
import { sql } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import { empty, json } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import { authorise } from "../conventions/authorising.ts";
import { transact } from "../conventions/batch.ts";
import type { Feature, NetworkRoute, Session } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { memberOf, parseAttribute } from "../conventions/input.ts";
import * as is from "../conventions/scalars.ts";
import { HIGHEST_QUOTA, QUOTA_NAMES } from "../settings-schema.ts";
import { removeLimits, storedLimits, writeLimits } from "./store.ts";
import { defaultLimits, usageOf } from "./usage.ts";

const projectOf = (session: Session) => parseAttribute("project_id", is.string(), session.param("id"));

async function limitsOf(session: Session, project: string) {
  return { ...defaultLimits(session), ...(await session.db.get(storedLimits(project))).get(project) };
}

async function detailsOf(session: Session, project: string) {
  const limits = await limitsOf(session, project);
  const counts = QUOTA_NAMES.map(
    (name) => sql`${usageOf(session, name, sql`${project}`)} as ${sql.identifier(name)}`,
  );
  const [[used] = []] = await session.db.batch([sql`select ${sql.join(counts, sql`, `)}`]);
  return Object.fromEntries(
    QUOTA_NAMES.map((name) => [name, { limit: limits[name], used: Number(used?.[name]), reserved: 0 }]),
  );
}

const reading = (
  tail: string,
  read: (session: Session, project: string) => Promise<unknown>,
): NetworkRoute => ({
  method: "GET",
  path: `/quotas/:id${tail}`,
  policy: "get_quota",
  targeted: true,
  async handle(session) {
    const project = projectOf(session);
    if (project !== session.caller.projectId) {
      const target = { project_id: project };
      if (tail === "/details" && !session.access.allows("get_quota", target)) {
        throw fault(403, "AdminRequired", "Only an admin may read the usage of another project.");
      }
      authorise(session, "get_quota", target);
    }
    return json({ quota: await read(session, project) });
  },
});

const ownProject = (key: "project" | "tenant"): NetworkRoute => ({
  method: "GET",
  path: `/quotas/${key}`,
  policy: "get_quota",
  targeted: true,
  async handle({ caller }) {
    if (!caller.projectId)
      throw fault(400, "QuotaMissingTenant", "Tenant-id was missing from quota request.");
    return json({ [key]: { [`${key}_id`]: caller.projectId } });
  },
});

async function listLimits(session: Session): Promise<Response> {
  const stored = await session.db.get(storedLimits());
  const quotas = [...stored]
    .filter(([project_id]) => session.access.allows("get_quota", { project_id }))
    .map(([project_id, limits]) => ({
      ...defaultLimits(session),
      ...limits,
      project_id,
      tenant_id: project_id,
    }));
  return json({ quotas });
}

const entryOf = (event: string, project: string, payload: JsonObject) => ({
  type: `quota.${event}.end`,
  resourceId: project,
  projects: [project],
  payload,
});

async function updateLimits(session: Session): Promise<Response> {
  const project = projectOf(session);
  authorise(session, "update_quota", { project_id: project });
  // Checking is the default, so `check_limit` asks for nothing more; only `force` turns it off.
  const { force, check_limit: _default, ...sent } = memberOf(session.body, "quota");
  const unknown = Object.keys(sent).filter((key) => !QUOTA_NAMES.some((name) => name === key));
  if (unknown.length > 0) throw invalid(`Unrecognized attribute(s) '${unknown.join(", ")}'`);
  const limits = QUOTA_NAMES.filter((name) => name in sent).map(
    (name) => [name, parseAttribute(name, is.integer(-1, HIGHEST_QUOTA), sent[name])] as const,
  );
  await transact(session, async (batch) => {
    const details = await detailsOf(session, project);
    for (const [name, limit] of limits) {
      if (force === true || limit < 0) continue;
      batch.refuseIf(sql`${usageOf(session, name, sql`${project}`)} > ${limit}`, () =>
        invalid(
          `Quota limit ${limit} for ${name} must be greater than or equal to already used ${details[name]?.used}`,
        ),
      );
    }
    batch.write(writeLimits(project, Object.fromEntries(limits)));
    batch.log(entryOf("update", project, { quota: Object.fromEntries(limits) }));
  });
  return json({ quota: await limitsOf(session, project) });
}

async function resetLimits(session: Session): Promise<Response> {
  const project = projectOf(session);
  authorise(session, "delete_quota", { project_id: project });
  await transact(session, async (batch) => {
    if ((await session.db.get(storedLimits(project))).size === 0) {
      throw fault(404, "TenantQuotaNotFound", `Quota for project ${project} could not be found.`);
    }
    batch.write(removeLimits(project));
    batch.log(entryOf("delete", project, { project_id: project }));
  });
  return empty(204);
}

export const quotaFeature: Feature = {
  extensions: {
    quotas: "Quota management support",
    quota_details: "Quota details management support",
    "quota-check-limit": "Quota engine limit check",
    "quota-check-limit-default": "Quota engine limit check by default",
  },
  routes: [
    { method: "GET", path: "/quotas", policy: "get_quota", handle: listLimits },
    ownProject("project"),
    ownProject("tenant"),
    reading("", limitsOf),
    reading("/default", async (session) => defaultLimits(session)),
    reading("/details", detailsOf),
    { method: "PUT", path: "/quotas/:id", policy: "update_quota", targeted: true, handle: updateLimits },
    { method: "DELETE", path: "/quotas/:id", policy: "delete_quota", targeted: true, handle: resetLimits },
  ],
};
