/** The changes that are made to webhooks. */
import { eq, type SQL, sql } from "drizzle-orm";
import { type Entry, logExtent } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import { change, guard } from "../db/change.ts";
import type { Query } from "../db/database.ts";
import { conflict, invalid, notFound } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import { settingsQuery } from "../settings/store.ts";
import { audienceOf } from "./audience.ts";
import { refusalOf } from "./destinations.ts";
import type { Amendment, Creation, NovaAuth } from "./input-schema.ts";
import { HEALTHY, setProgress } from "./progress-store.ts";
import { newSecret, openSecrets, sealSecrets } from "./secrets.ts";
import { deliveries, webhookTable } from "./store.ts";
import { announce } from "./waking.ts";
import { urlsOf, type Webhook, webhookById, webhooks } from "./webhook-store.ts";

/** Each commit wakes every webhook, from one invocation. */
const MOST_OF_SYSTEM = 50;
const MOST_OF_PROJECTS = 400;

export const noSuchWebhook = (id: string) => notFound(`Webhook ${id} could not be found.`);

/** Of the URL it has only the origin, since many receivers take a secret in the path. */
function entry(action: string, webhook: Webhook, more: JsonObject = {}): Entry {
  const { uuid, name, kind, types, enabled, project_id, url } = webhook;
  return {
    type: `rackwire.webhook.${action}`,
    resourceId: uuid,
    projects: [project_id],
    payload: { id: uuid, name, kind, origin: new URL(url).origin, types, enabled, ...more },
  };
}

async function sealAuth({ env }: Context, uuid: string, given: NovaAuth) {
  const { password, application_credential_secret, ...shown }: Record<string, string> = given;
  const auth_url = `${given.auth_url.replace(/(\/v3)?\/*$/, "")}/v3`;
  const sealed = await sealSecrets(env, uuid, [password ?? application_credential_secret ?? ""]);
  return { auth: { ...shown, auth_url }, sealed };
}

/** Checks only what was given, so that a webhook can be disabled whatever has become of its destination. */
async function check({ db }: Context, webhook: Webhook, given: Amendment) {
  const isNova = webhook.kind === "nova";
  if (isNova !== (webhook.auth !== null)) throw invalid("A nova webhook needs auth, and no other takes it.");
  if (isNova && (webhook.types.length > 0 || webhook.url.includes("?")))
    throw invalid("A nova webhook takes no types, and no query in its URL.");
  const [settings, { latest }] = await db.read(settingsQuery(), logExtent());
  const refusal = (given.url ?? given.auth) && refusalOf(settings.webhook_destinations, urlsOf(webhook));
  if (refusal) throw invalid(refusal);
  if ((given.cursor ?? 0) > latest)
    throw invalid(`The cursor is beyond the newest event, which is ${latest}.`);
  return { settings, latest };
}

/** Refuses if there is no room, and returns the guards that keep it so. */
async function takeRoom({ db }: Context, project: string | null, perProject: number): Promise<SQL[]> {
  const bounds: [which: SQL, most: number, refusal: string][] =
    project === null
      ? [[sql`project_id is null`, MOST_OF_SYSTEM, "The system may have"]]
      : [
          [
            sql`project_id = ${project}`,
            perProject,
            "By the setting webhooks_per_project, a project may have",
          ],
          [sql`project_id is not null`, MOST_OF_PROJECTS, "All projects together may have"],
        ];
  const hasRoom = bounds.map(
    ([which, most]) => sql`(select count(*) from ${webhookTable} where ${which}) < ${most}`,
  );
  const holds = (condition: SQL): Query<boolean> => ({
    statement: sql`select 1 where ${condition}`,
    decode: (rows) => rows.length > 0,
  });
  const full = bounds[(await db.read(...hasRoom.map(holds))).indexOf(false)];
  if (full) throw conflict(`${full[2]} no more than ${full[1]} webhooks.`);
  return hasRoom.map(guard);
}

export async function createWebhook(context: Context, project_id: string | null, given: Creation) {
  const { auth, project_id: _asked, ...plain } = given;
  if (given.kind === "nova" && project_id !== null) throw invalid("A nova webhook cannot be a project's.");
  if ((await audienceOf(context, { kind: given.kind, project_id })) === "gone")
    throw invalid(`Project ${project_id} could not be found.`);
  const uuid = crypto.randomUUID();
  const secret = auth ? undefined : newSecret();
  const secrets = auth
    ? await sealAuth(context, uuid, auth)
    : { sealed: await sealSecrets(context.env, uuid, [secret ?? ""]) };
  const webhook = await change(context, async () => {
    const wanted = webhooks.build({ uuid, project_id, ...plain, ...secrets });
    const { settings, latest } = await check(context, wanted, given);
    const row = { ...wanted, cursor: given.cursor ?? latest };
    const room = await takeRoom(context, project_id, settings.webhooks_per_project);
    return { writes: [...room, webhooks.insert(row)], entries: [entry("create", row)], result: row };
  });
  announce(context, uuid);
  return { webhook, secret };
}

interface Revision {
  writes: SQL[];
  entries: Entry[];
}

async function revise(context: Context, uuid: string, plan: (before: Webhook) => Promise<Revision>) {
  await change(context, async () => {
    const before = await context.db.get(webhookById(uuid));
    if (!before) throw noSuchWebhook(uuid);
    return { ...(await plan(before)), result: undefined };
  });
  announce(context, uuid);
}

export const updateWebhook = (context: Context, uuid: string, given: Amendment) =>
  revise(context, uuid, async (before) => {
    const { auth, cursor, ...plain } = given;
    const { row, writes } = webhooks.update(before, {
      ...plain,
      ...(auth && (await sealAuth(context, uuid, auth))),
      ...(given.enabled && { disabled_reason: null }),
    });
    await check(context, row, given);
    // Written apart, since a delivery may have moved these after they were read.
    const progress = cursor === undefined ? { retry_at: null } : { ...HEALTHY, cursor };
    return {
      writes: [...writes, setProgress(eq(webhookTable.uuid, uuid), progress)],
      entries: [entry("update", row, { changed: Object.keys(given), cursor })],
    };
  });

export async function rotateSecret(context: Context, uuid: string, overlapSeconds: number): Promise<string> {
  const secret = newSecret();
  await revise(context, uuid, async (before) => {
    if (before.kind === "nova") throw invalid("A nova webhook has no signing secret. Set its auth instead.");
    // With no overlap the old value is not opened, so this also mends one whose key is lost.
    const kept = overlapSeconds > 0 ? (await openSecrets(context.env, before)).slice(0, 1) : [];
    const { row, writes } = webhooks.update(before, {
      sealed: await sealSecrets(context.env, uuid, [secret, ...kept]),
      previous_secret_expires_at: overlapSeconds > 0 ? Date.now() + overlapSeconds * 1000 : null,
    });
    return { writes, entries: [entry("rotate", row, { overlap_seconds: overlapSeconds })] };
  });
  return secret;
}

export const deleteWebhook = (context: Context, uuid: string) =>
  revise(context, uuid, async (before) => ({
    writes: [sql`delete from ${deliveries} where webhook = ${uuid}`, ...webhooks.remove(before)],
    entries: [entry("delete", before)],
  }));

/** Unless a user has changed it since it was read. */
export const disableWebhook = (context: Context, read: Webhook, reason: string) =>
  revise(context, read.uuid, async (before) => {
    if (before.revision !== read.revision) return { writes: [], entries: [] };
    const { row, writes } = webhooks.update(before, {
      enabled: false,
      disabled_reason: reason,
      retry_at: null,
    });
    return { writes, entries: [entry("disable", row, { reason })] };
  });
