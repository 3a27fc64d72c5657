/** What users are shown of webhooks and deliveries. */
import { type SQL, sql } from "drizzle-orm";
import { changeLog, logExtent } from "../changelog/store.ts";
import type { Database } from "../db/database.ts";
import { isoTime } from "../time.ts";
import { type Delivery, webhookTable } from "./store.ts";
import { webhooks } from "./webhook-store.ts";

export async function webhookViews(db: Database, where: SQL | undefined) {
  const [rows, { latest }] = await db.read(
    {
      statement: sql`select *, (select waiting.created_at from ${changeLog} as waiting
          where waiting.sequence > ${webhookTable.cursor} order by waiting.sequence limit 1) as waiting_since
        from ${webhookTable} where ${where ?? sql`true`} order by id`,
      decode: (raws) => raws.map((raw) => ({ ...webhooks.decode(raw), waitingSince: raw.waiting_since })),
    },
    logExtent(),
  );
  const now = Date.now();
  return rows.map((row) => ({
    id: row.uuid,
    name: row.name,
    kind: row.kind,
    project_id: row.project_id,
    url: row.url,
    types: row.types,
    auth: row.auth,
    enabled: row.enabled,
    disabled_reason: row.disabled_reason,
    state: !row.enabled ? "disabled" : row.failing_since === null ? "ok" : "failing",
    cursor: row.cursor,
    lag: latest - row.cursor,
    lag_seconds: Math.max(0, Math.floor((now - Number(row.waitingSince ?? now)) / 1000)),
    failures: row.failures,
    failing_since: isoTime(row.failing_since),
    retry_at: isoTime(row.retry_at),
    last_error: row.last_error,
    delivered_at: isoTime(row.delivered_at),
    previous_secret_expires_at:
      (row.previous_secret_expires_at ?? 0) > now ? isoTime(row.previous_secret_expires_at) : null,
    created_at: isoTime(row.created_at),
    updated_at: isoTime(row.updated_at),
  }));
}

export const deliveryView = ({ webhook: _webhook, id, created_at, ...rest }: Delivery) => ({
  id,
  time: isoTime(created_at),
  ...rest,
});
