/** How the objects that deliver are told to look at the log. */
import { sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import { cached } from "../db/cached.ts";
import type { Env } from "../env.ts";
import { placed } from "../placement.ts";
import { webhookTable } from "./store.ts";

export const webhookObject = (env: Env, uuid: string) => placed(env, env.WEBHOOKS, uuid);

const enabled = cached(() => ({
  statement: sql`select uuid from ${webhookTable} where enabled`,
  decode: (rows) => rows.map((row) => String(row.uuid)),
}));

/** The Feed object calls it once the change log has grown. It does not wait for deliveries. */
export async function wakeWebhooks({ env, db }: Context): Promise<void> {
  const uuids = await enabled.get(db);
  await Promise.allSettled(uuids.map((uuid) => webhookObject(env, uuid).nudge(uuid)));
}

/** After a change to the webhook itself. If the call is lost, the sweep repeats it. */
export function announce(context: Context, uuid: string): void {
  enabled.forget();
  context.defer(webhookObject(context.env, uuid).review(uuid));
}
