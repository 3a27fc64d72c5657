import type { Context } from "../context.ts";
import type { Env } from "../env.ts";
import { placed } from "../placement.ts";
import { sleep } from "../time.ts";

/** Commits that follow a nudge closely share the next one. The more shared the last, the longer the gap. */
const GAP = { perCommitMs: 12, longestMs: 80 };
/** The invocation that was to send it may have been cut short. Another then takes over. */
const OVERDUE_MS = 1000;

interface Nudge {
  commits: number;
  bridgesToo: boolean;
}

let dueAt = 0;
let waiting: Nudge | undefined;

export const feedObject = (env: Env) => placed(env, env.FEED, "feed");

async function sendWhenDue(env: Env, nudge: Nudge): Promise<void> {
  const waitMs = Math.min(dueAt - Date.now(), GAP.longestMs);
  if (waitMs > 0) await sleep(waitMs);
  waiting = undefined;
  dueAt = Date.now() + Math.min(nudge.commits * GAP.perCommitMs, GAP.longestMs);
  await feedObject(env).nudge(nudge.bridgesToo);
}

/** Does not wait, and may be lost: every reader also polls. */
export function nudgeFeed(context: Context, bridgesToo: boolean): void {
  const isTakenCareOf = waiting && Date.now() < dueAt + OVERDUE_MS;
  waiting ??= { commits: 0, bridgesToo };
  waiting.commits++;
  waiting.bridgesToo ||= bridgesToo;
  if (!isTakenCareOf) context.defer(sendWhenDue(context.env, waiting));
}
