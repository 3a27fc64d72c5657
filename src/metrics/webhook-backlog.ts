import { sql } from "drizzle-orm";
import { changeLog } from "../changelog/store.ts";
import type { Query } from "../db/database.ts";
import { webhookTable } from "../webhooks/store.ts";

export interface Backlog {
  labels: { webhook: string; name: string };
  enabled: boolean;
  cursor: number;
  failures: number;
  /** When the first entry that it has yet to look at was written. */
  since: number | null;
}

/** One row of the log is read for each webhook, however far behind it is. */
export const webhookBacklogs = (): Query<Backlog[]> => ({
  statement: sql`select uuid, name, enabled, cursor, failures,
      (select created_at from ${changeLog} where sequence > cursor order by sequence limit 1) as since
    from ${webhookTable}`,
  decode: (rows) =>
    rows.map((row) => ({
      labels: { webhook: String(row.uuid), name: String(row.name) },
      enabled: Boolean(row.enabled),
      cursor: Number(row.cursor),
      failures: Number(row.failures),
      since: row.since === null ? null : Number(row.since),
    })),
});
