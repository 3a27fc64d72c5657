/** Entries that anyone can cause, and that so must not be able to fill the database. */
import { sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import { change, guard } from "../db/change.ts";
import { log } from "../log.ts";
import { changeLog, type Entry } from "./store.ts";

/** Of each type, from all callers together. */
const MOST_AN_HOUR = 1000;
const HOUR_MS = 3_600_000;

/** Beyond the hourly limit, the entry goes to the Worker's log. */
export async function recordRationed(
  context: Context,
  entry: Entry & { payload: Record<string, string | null> },
): Promise<void> {
  const hasRoom = (
    entries: number,
  ) => sql`coalesce((select created_at from ${changeLog} where type = ${entry.type}
    order by sequence desc limit 1 offset ${entries - 1}), 0) < ${Date.now() - HOUR_MS}`;
  await change(context, async () => {
    const [room = []] = await context.db.batch([sql`select 1 where ${hasRoom(MOST_AN_HOUR)}`]);
    // The guard runs after this entry is written, so it counts one more.
    if (room.length > 0)
      return { writes: [guard(hasRoom(MOST_AN_HOUR + 1))], entries: [entry], result: undefined };
    log("warning", context, "Not written to the change log", { type: entry.type, ...entry.payload });
    return { writes: [], entries: [], result: undefined };
  });
}
