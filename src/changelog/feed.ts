import type { Context } from "../context.ts";

/** Does not wait, and may be lost: every reader also polls. */
export function nudgeFeed(context: Context): void {
  context.defer(context.env.FEED.getByName("feed").nudge());
}
