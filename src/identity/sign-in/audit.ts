/** Sign-ins and refusals in the change log. What the sender typed is never in them: it may be a password. */
import type { SQL } from "drizzle-orm";
import { recordRationed } from "../../changelog/rationed.ts";
import type { Entry } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import type { JsonObject } from "../../json.ts";
import { users } from "../directory/store.ts";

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

export async function recordRefusal(context: Context, attempt: Attempt, reason: string): Promise<void> {
  const user = await context.db.get(users.one(attempt.user));
  await recordRationed(context, {
    type: "identity.authenticate.failure",
    resourceId: user?.uuid ?? "unknown",
    payload: { method: attempt.method, address: attempt.address, user_name: user?.name ?? null, reason },
  });
}
