/** What the Worker asks of `rackwire serve`. On Cloudflare there is none, and migrations come before a deploy. */
import type { Env } from "./env.ts";

let migrated = false;
let started = false;

/** workerd listens from its first moment, so an early request waits here. */
export async function untilMigrated({ LOCAL_START }: Env): Promise<void> {
  if (migrated || !LOCAL_START) return;
  migrated = (await LOCAL_START.fetch("http://local/migrated")).ok;
}

/** Asked only until it is so, since under a flood the question itself can fail. */
export async function hasStarted({ LOCAL_START }: Env): Promise<boolean> {
  started ||= !LOCAL_START || (await LOCAL_START.fetch("http://local/ready")).ok;
  return started;
}
