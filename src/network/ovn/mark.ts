/**
 * The mark that a bridge leaves in OVN: this deployment, an entry of its change log, and when that entry was
 * written. A copy restored from before the entry either lacks that number or has used it at a later time.
 */
import { type SQL, sql } from "drizzle-orm";
import { changeLog } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import { change, guard } from "../../db/change.ts";
import type { Query } from "../../db/database.ts";
import { type Attachment, attachments, currentAttachment, prunedHours } from "./store.ts";

const HOUR_MS = sql.raw("3600000");

/** The attachment's row, which is made if this is its first use. */
export const ensureAttachment = (context: Context): Promise<Attachment> =>
  change(context, async () => {
    const found = await context.db.get(currentAttachment());
    if (found) return { writes: [], entries: [], result: found };
    const row = attachments.build({ deployment: crypto.randomUUID() });
    return {
      writes: [guard(sql`not exists (select 1 from ${attachments.table})`), attachments.insert(row)],
      entries: [{ type: "rackwire.ovn.name", resourceId: row.deployment, payload: {} }],
      result: row,
    };
  });

/** For one read with others. Null until the deployment has a name, which `markAt` gives it. */
export const markQuery = (sequence: SQL | number): Query<string | null> => ({
  statement: sql`select deployment || ':' || point || ':' || coalesce(
      (select created_at from ${changeLog} where sequence = point),
      (select hour * ${HOUR_MS} from ${prunedHours} where point between first and last order by hour desc limit 1),
      0) as mark
    from ${attachments.table}, (select cast((${sequence}) as integer) as point)`,
  decode: ([row]) => (row ? String(row.mark) : null),
});

export async function markAt(context: Context, sequence: number): Promise<string> {
  const mark = await context.db.get(markQuery(sequence));
  if (mark !== null) return mark;
  await ensureAttachment(context);
  return markAt(context, sequence);
}

/** `lost`: this deployment's, but from changes that this copy of the record does not have. */
export type Provenance = "own" | "lost" | "foreign";

export function provenanceOf(mark: string): Query<Provenance> {
  const [, deployment = "", sequence = -1, time = -1] = /^([\w-]+):(\d{1,15}):(\d{1,15})$/.exec(mark) ?? [];
  const [point, at] = [Number(sequence), Number(time)];
  return {
    statement: sql`select coalesce(
        (select created_at = ${at} from ${changeLog} where sequence = ${point}),
        exists (select 1 from ${prunedHours}
          where hour = cast(${at} as integer) / ${HOUR_MS} and ${point} between first and last)) as known
      from ${attachments.table} where deployment = ${deployment}`,
    decode: ([row]) => (row ? (row.known ? "own" : "lost") : "foreign"),
  };
}

/** Goes before `pruneEntries`, with the same arguments. */
export const rememberPruned = (before: number, atMost: number): SQL =>
  sql`insert into ${prunedHours} (hour, first, last)
    select created_at / ${HOUR_MS}, min(sequence), max(sequence)
    from (select sequence, created_at from ${changeLog} order by sequence
      limit iif((select created_at from ${changeLog} order by sequence limit 1) < ${before}, ${atMost}, 0))
    where created_at < ${before} group by 1
    on conflict do update set first = min(first, excluded.first), last = max(last, excluded.last)`;
