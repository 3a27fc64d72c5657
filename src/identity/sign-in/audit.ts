/** Sign-ins and refusals in the change log. What the sender typed is never in them: it may be a password. */
import { type SQL, sql } from "drizzle-orm";
import { changeLog, type Entry } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import { change, guard } from "../../db/change.ts";
import type { JsonObject } from "../../json.ts";
import { users } from "../directory/store.ts";

const REFUSAL = "identity.authenticate.failure";
/** From all addresses together. The throttle has a lower limit for each. */
const MOST_REFUSALS_AN_HOUR = 1000;
const HOUR_MS = 3_600_000;

export interface Attempt {
  method: string;
  address: string | null;
  /** The condition that picks the user whom it names. */
  user: SQL;
}

export async function recordSignIn(
  context: Context,
  { method, address }: Omit<Attempt, "user">,
  who: { userId: string; projectId: string | null },
  more: JsonObject = {},
): Promise<void> {
  const entry: Entry = {
    type: "identity.authenticate.success",
    resourceId: who.userId,
    projects: [who.projectId],
    payload: { method, address, ...more },
  };
  await change({ ...context, actor: who.userId }, async () => ({
    writes: [],
    entries: [entry],
    result: undefined,
  }));
}

/** Beyond the hourly limit, refusals go to the Worker's log, which takes no room in the database. */
export async function recordRefusal(context: Context, attempt: Attempt, reason: string): Promise<void> {
  const hasRoom = (
    entries: number,
  ) => sql`coalesce((select created_at from ${changeLog} where type = ${REFUSAL}
    order by sequence desc limit 1 offset ${entries - 1}), 0) < ${Date.now() - HOUR_MS}`;
  await change(context, async () => {
    const [user, room] = await context.db.read(users.one(attempt.user), {
      statement: sql`select 1 where ${hasRoom(MOST_REFUSALS_AN_HOUR)}`,
      decode: (rows) => rows.length > 0,
    });
    const payload = {
      method: attempt.method,
      address: attempt.address,
      user_name: user?.name ?? null,
      reason,
    };
    const entry = { type: REFUSAL, resourceId: user?.uuid ?? "unknown", payload };
    // The guard runs after this entry is written, so it counts one more.
    if (room)
      return { writes: [guard(hasRoom(MOST_REFUSALS_AN_HOUR + 1))], entries: [entry], result: undefined };
    console.warn(
      JSON.stringify({ level: "warning", request_id: context.requestId, type: REFUSAL, ...payload }),
    );
    return { writes: [], entries: [], result: undefined };
  });
}
