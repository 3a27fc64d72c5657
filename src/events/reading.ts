/** Pages of events, each within a fixed number of reads. */
import { type Extent, logExtent } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import type { Event } from "./event-schema.ts";
import type { Reader } from "./reader.ts";
import { beyond, type Search, type Stretch, scan } from "./scanning.ts";

const MOST_SCANS = 5;
/** A reader who may not see what was found gets larger bites from then on. */
const LEAST_REFILL = 500;

export interface Page extends Extent {
  events: Event[];
  /** What has not been looked at, which may be nothing. */
  rest: Stretch;
  more: boolean;
}

/** A cursor beyond the log's end is from before a restore, so its reader cannot know what it has missed either. */
export const hasAgedOut = (cursor: number, { pruned, latest }: Extent): boolean =>
  cursor < pruned || cursor > latest;

const clipped = (stretch: Stretch, { pruned, latest }: Extent): Stretch =>
  stretch.descending
    ? { ...stretch, before: Math.min(stretch.before, latest + 1), after: Math.max(stretch.after, pruned) }
    : { ...stretch, after: Math.min(stretch.after, latest) };

interface Wanted {
  search: Search;
  stretch: Stretch;
  limit: number;
  isNoise?(event: Event): boolean;
}

/** Its extent is that of its first read, against which a cursor is to be judged. */
export async function readPage({ db }: Context, reader: Reader, wanted: Wanted): Promise<Page> {
  const { limit, isNoise } = wanted;
  const search = { ...wanted.search, within: reader.within, namesOnly: reader.namesOnly };
  const events: Event[] = [];
  let { stretch } = wanted;
  let first: Extent | undefined;
  for (let scans = 1; ; scans++) {
    const bite = Math.max(limit + 1, first ? LEAST_REFILL : 0);
    const [extent, found] = await db.read(logExtent(), scan(search, stretch, bite));
    // What was pruned between two reads must be the next page's news, or it would be a silent gap.
    if (first && !stretch.descending && stretch.after < extent.pruned)
      return { ...first, events, rest: stretch, more: true };
    first ??= extent;
    for (const row of found.rows) {
      const event = reader.eventOf(row);
      if (!event || isNoise?.(event)) continue;
      const last = events.length === limit && events.at(-1);
      if (last) return { ...first, events, rest: beyond(stretch, last.id), more: true };
      events.push(event);
    }
    stretch = clipped(found.rest, extent);
    const more = stretch.after + 1 < Math.min(stretch.before, extent.latest + 1);
    // A read that its size cut short has brought as much as one answer should hold.
    const isEnough = events.length === limit || (found.isLarge && events.length > 0);
    if (!more || isEnough || scans === MOST_SCANS) return { ...first, events, rest: stretch, more };
  }
}

export interface Batch {
  events: Event[];
  /** How far the log was looked at. If the cursor has aged out, the oldest one that has not. */
  cursor: number;
  expired: boolean;
  more: boolean;
}

/** The events that follow a cursor, oldest first. `types` may end in `*`. */
export async function readEvents(
  context: Context,
  reader: Reader,
  {
    after,
    limit,
    types,
    search = { type: types },
  }: { after: number; limit: number; types?: string[] | undefined; search?: Search },
): Promise<Batch> {
  const stretch = { after, before: Number.MAX_SAFE_INTEGER, descending: false };
  const page = await readPage(context, reader, { search, stretch, limit });
  if (hasAgedOut(after, page)) return { events: [], cursor: page.pruned, expired: true, more: true };
  return { events: page.events, cursor: page.rest.after, expired: false, more: page.more };
}
