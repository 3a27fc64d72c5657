/** The paged list, which is the audit trail. */
import { logExtent } from "../changelog/store.ts";
import { ApiError } from "../errors.ts";
import type { Call } from "../http/route.ts";
import type { Event } from "./event-schema.ts";
import type { ListQuery } from "./query-schema.ts";
import type { Reader } from "./reader.ts";
import { hasAgedOut, readPage } from "./reading.ts";
import { type Stretch, sequenceNear } from "./scanning.ts";

export const agedOut = (cursor: number, oldest: number): string =>
  `The cursor ${cursor} has aged out, or is not of this log, so events may have been missed. Read what you need afresh. The oldest cursor is now ${oldest}.`;

async function stretchOf({ db }: Call, { after, before, order, since, until }: ListQuery): Promise<Stretch> {
  const near = (time: number | undefined, side: "earlier" | "later") =>
    time === undefined ? undefined : db.get(sequenceNear(time, side));
  const [{ pruned, latest }, from = 0, to = Number.MAX_SAFE_INTEGER] = await Promise.all([
    db.get(logExtent()),
    near(since, "earlier"),
    near(until, "later"),
  ]);
  const descending = order ? order === "desc" : after === undefined;
  return {
    after: Math.max(after ?? pruned, from),
    before: Math.min(before ?? to, to, latest + 1),
    descending,
  };
}

export async function listEvents(
  call: Call,
  reader: Reader,
  query: ListQuery,
  { about, isNoise }: { about?: string[]; isNoise?(event: Event): boolean } = {},
) {
  const stretch = await stretchOf(call, query);
  const page = await readPage(call, reader, {
    search: { ...query, about },
    stretch,
    limit: query.limit,
    isNoise,
  });
  if (query.after !== undefined && hasAgedOut(query.after, page))
    throw new ApiError(410, agedOut(query.after, page.pruned));
  const next = new URL(call.url);
  const side = stretch.descending ? "before" : "after";
  next.searchParams.set(side, String(page.rest[side]));
  // Nothing later was looked at, so a stream that starts here misses nothing.
  const cursor = query.before === undefined && query.until === undefined ? stretch.before - 1 : page.latest;
  return { events: page.events, next: page.more ? next.href : null, cursor };
}
