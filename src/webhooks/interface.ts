/** All that the rest of Rackwire may use of webhooks. */
import { logExtent } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import { ApiError } from "../errors.ts";
import { projectReaders } from "../identity/interface.ts";
import { settingsQuery } from "../settings/store.ts";
import { DAY_MS } from "../time.ts";
import { deleteWebhook } from "./managing.ts";
import { pruneDeliveries } from "./progress-store.ts";
import { webhookObject } from "./waking.ts";
import { webhooks } from "./webhook-store.ts";

export { webhookPlaces } from "./secrets.ts";
export { wakeWebhooks } from "./waking.ts";

const MOST_DELETED = 10;

function unlessGone(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

/** The sweep calls it. It wakes what a lost alarm has left behind, and deletes what has outlived its project. */
export async function tendWebhooks(context: Context): Promise<void> {
  const { env, db } = context;
  const [all, { latest }, settings] = await db.read(webhooks.all(), logExtent(), settingsQuery());
  if (all.length === 0) return;
  const behind = all.filter(({ enabled, cursor }) => enabled && cursor < latest);
  await Promise.allSettled(behind.map(({ uuid }) => webhookObject(env, uuid).review(uuid)));

  await db.batch([pruneDeliveries(Date.now() - settings.change_log_retention_days * DAY_MS)]);
  const projects = await projectReaders(
    context,
    all.flatMap(({ project_id }) => project_id ?? []),
  );
  const orphans = all.filter(({ project_id }) => project_id !== null && !projects.has(project_id));
  for (const { uuid } of orphans.slice(0, MOST_DELETED)) await deleteWebhook(context, uuid).catch(unlessGone);
}
