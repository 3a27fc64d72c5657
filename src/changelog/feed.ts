import type { Context } from "../context.ts";
import type { Env } from "../env.ts";
import { placed } from "../placement.ts";
import { sleep } from "../time.ts";

/** Commits that follow a nudge this closely share the next one, so that a burst wakes each reader a few times. */
const GAP_MS = 40;
/** The invocation that was to send it may have been cut short. Another then takes over. */
const OVERDUE_MS = 1000;

let dueAt = 0;
let waiting: { bridgesToo: boolean } | undefined;

export const feedObject = (env: Env) => placed(env, env.FEED, "feed");

async function sendWhenDue(env: Env, nudge: { bridgesToo: boolean }): Promise<void> {
  const waitMs = Math.min(dueAt - Date.now(), GAP_MS);
  if (waitMs > 0) await sleep(waitMs);
  waiting = undefined;
  dueAt = Date.now() + GAP_MS;
  await feedObject(env).nudge(nudge.bridgesToo);
}

/** Does not wait, and may be lost: every reader also polls. */
export function nudgeFeed(context: Context, bridgesToo: boolean): void {
  const isTakenCareOf = waiting && Date.now() < dueAt + OVERDUE_MS;
  waiting ??= { bridgesToo };
  waiting.bridgesToo ||= bridgesToo;
  if (!isTakenCareOf) context.defer(sendWhenDue(context.env, waiting));
}
