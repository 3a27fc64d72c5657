import type { Context } from "../context.ts";
import type { Env } from "../env.ts";
import { placed } from "../placement.ts";

export const feedObject = (env: Env) => placed(env, env.FEED, "feed");

/** Does not wait, and may be lost: every reader also polls. */
export function nudgeFeed(context: Context, bridgesToo: boolean): void {
  context.defer(feedObject(context.env).nudge(bridgesToo));
}
