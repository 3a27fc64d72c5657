/**
 * The pages that a bridge follows: everything, then what each stretch of the change log reaches. Units are
 * always made from the record as it is now; the log only says which.
 */

import * as v from "valibot";
import type { Unit, WantedPage } from "../../../bridges/protocol/ovn.ts";
import type { Context } from "../../../context.ts";
import { epochTag } from "../../../epoch/interface.ts";
import type { Settings } from "../../../settings/definition.ts";
import { settingsQuery } from "../../../settings/store.ts";
import { ensureAttachment, markQuery, provenanceOf } from "../mark.ts";
import { type Cause, causesOf, FOLLOWED, WHOLESALE } from "./causes.ts";
import { entriesBetween, extent, head, type Logged } from "./log-store.ts";
import { firstMarkers, queriesFor, unitsOf } from "./units.ts";

const ENTRIES_AT_ONCE = 1000;

const sequence = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const cursorSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    /** The mark of the newest state that any page was read from. A restored record does not know it. */
    seen: v.string(),
    /** In another epoch everything is sent anew, after which a bridge must ask again before it writes. */
    epoch: v.optional(v.string(), ""),
    /** All up to this entry has been sent. */
    after: sequence,
    /** A stretch of the log that takes several pages. An empty one stands for the first read of everything. */
    paging: v.optional(v.object({ until: sequence, markers: v.record(v.string(), v.string()) })),
  }),
);

type Cursor = v.InferOutput<typeof cursorSchema>;

/** What one page is to cover. */
interface Stretch {
  after: number;
  until: number;
  causes: Cause[];
  markers: Record<string, string>;
  settings: Settings;
  /** The end of the log, and its mark. */
  last: number;
  mark: string;
  epoch: string;
}

const EVERYTHING: Cause[] = [["everything", ""]];

async function start(context: Context): Promise<Stretch> {
  const [{ last }, mark, settings, epoch] = await context.db.read(
    extent(),
    markQuery(head),
    settingsQuery(),
    epochTag(),
  );
  if (mark === null) return ensureAttachment(context).then(() => start(context));
  return {
    after: last,
    until: last,
    causes: EVERYTHING,
    markers: firstMarkers(),
    settings,
    last,
    mark,
    epoch,
  };
}

async function resume(context: Context, cursor: Cursor): Promise<Stretch | undefined> {
  const { seen, after, paging } = cursor;
  const bound = paging?.until ?? after + ENTRIES_AT_ONCE;
  const [provenance, { last, pruned }, mark, settings, entries, epoch] = await context.db.read(
    provenanceOf(seen),
    extent(),
    markQuery(head),
    settingsQuery(),
    entriesBetween(after, bound, FOLLOWED),
    epochTag(),
  );
  if (provenance !== "own" || mark === null || after < pruned || after > last || epoch !== cursor.epoch)
    return;
  if (entries.some(({ type }) => Object.values(WHOLESALE).includes(type))) return;
  const causes = bound === after ? EVERYTHING : entries.flatMap((entry) => causesOf(entry, settings));
  const markers = paging?.markers ?? firstMarkers();
  return { after, until: Math.min(bound, last), causes, markers, settings, last, mark, epoch };
}

/**
 * Entries that came while the page was read have put some of its units ahead of those that it lacks. Among
 * ports that is harmless. But a port that is ahead of its security group could meet a rule that was gone
 * before it joined, so any other mixture waits for the next page.
 */
function isTorn(units: Unit[], late: Logged[], settings: Settings): boolean {
  const relevant = late.filter((entry) => causesOf(entry, settings).length > 0);
  if (relevant.every(({ subject }) => subject === "port")) return false;
  const sent = new Set(units.map(({ id }) => id.slice(id.indexOf(":") + 1)));
  return new Set(relevant.map(({ id }) => sent.has(id))).size > 1;
}

async function read(context: Context, { causes, markers, settings, last, mark, epoch }: Stretch) {
  const queries = queriesFor(causes, markers);
  if (queries.length === 0) return { units: [], rest: undefined, seen: mark, late: [], epochNow: epoch };
  const [epochNow, seen, late, ...pages] = await context.db.read(
    epochTag(),
    markQuery(head),
    entriesBetween(last, last + ENTRIES_AT_ONCE, FOLLOWED),
    ...queries,
  );
  return { ...unitsOf(context, settings, pages, markers), seen: seen ?? mark, late, epochNow };
}

export async function wantedAfter(context: Context, given: string | null): Promise<WantedPage> {
  const parsed = v.safeParse(cursorSchema, given);
  const resumed = parsed.success ? await resume(context, parsed.output) : undefined;
  const stretch = resumed ?? (await start(context));
  const { after, until, last, mark, settings, epoch } = stretch;
  const { units, rest, seen, late, epochNow } = await read(context, stretch);
  // The units may hold the first rows of an import.
  if (epochNow !== epoch) return wantedAfter(context, null);
  const cursor: Cursor = rest
    ? { seen, epoch, after, paging: { until, markers: rest } }
    : { seen, epoch, after: until };
  const isWhole = !rest && until === last && !isTorn(units, late, settings);
  return {
    restart: !resumed,
    units,
    cursor: JSON.stringify(cursor),
    mark: isWhole ? mark : null,
    more: !isWhole || late.length > 0,
    sequence: cursor.after,
  };
}
