/**
 * The live stream, as server-sent events. It reads D1 as a list does, and between reads waits on the Feed object,
 * so nothing is queued for a slow reader. A lost nudge or a restart costs time, never an event.
 */
import { feedObject } from "../changelog/feed.ts";
import { logExtent } from "../changelog/store.ts";
import { logFault } from "../context.ts";
import { ApiError, isInterruption } from "../errors.ts";
import type { Call } from "../http/route.ts";
import { authenticate } from "../identity/authenticate.ts";
import { Occupancy } from "../overload/occupancy.ts";
import { shed } from "../overload/refusal.ts";
import { agedOut } from "./listing.ts";
import type { Filters } from "./query-schema.ts";
import { type Reader, readerFor } from "./reader.ts";
import { readEvents } from "./reading.ts";

export const EVENTS_RULE = "rackwire:events:get";

const EVENTS_PER_READ = 500;
/** Also how often the reader's credentials are checked, and the longest that the stream is silent. */
const WAIT_MS = 3000;
/** Under load, changes share a read. */
const BETWEEN_READS_MS = 50;
/** An invocation may make only so many queries and calls. The stream ends before that, and its reader reconnects. */
const SPARE_QUERIES = 100;
const MOST_WAITS = 400;
const RECONNECT_MS = 1000;
const MOST_STREAMS = 500;

/** A stream takes its place anew at each read, so one whose reader has left unnoticed soon stops counting. */
const openStreams = new Occupancy(3 * WAIT_MS);

/** JSON escapes line breaks, so a user's text cannot begin a field. */
const frame = (name: string | null, id: number | null, data: unknown): string =>
  `${name ? `event: ${name}\n` : ""}${id === null ? "" : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`;

async function checkedReader(call: Call): Promise<Reader> {
  const { credentials } = await authenticate(call, call.request, call.address);
  const reader = await readerFor(call, call.apis, credentials);
  if (!reader.viewer.access.allows(EVENTS_RULE))
    throw new ApiError(403, "Policy no longer allows this stream.");
  return reader;
}

async function* frames(call: Call, search: Filters, start: number): AsyncGenerator<string> {
  let cursor = start;
  let held = { reader: await checkedReader(call), at: Date.now() };
  let [waits, isBehind, isReady, toldAt] = [0, true, false, 0];
  while (call.db.remaining > SPARE_QUERIES && waits < MOST_WAITS) {
    if (Date.now() - held.at >= WAIT_MS) held = { reader: await checkedReader(call), at: Date.now() };
    let text = "";
    if (isBehind) {
      const batch = await readEvents(call, held.reader, { after: cursor, limit: EVENTS_PER_READ, search });
      if (batch.expired)
        return yield frame("expired", null, { message: agedOut(cursor, batch.cursor), oldest: batch.cursor });
      if (!isReady) text = `retry: ${RECONNECT_MS}\n${frame("ready", cursor, { cursor })}`;
      text += batch.events.map((event) => frame(null, event.id, event)).join("");
      [cursor, isBehind, isReady] = [batch.cursor, batch.more, true];
    }
    // It carries a reader past the events that are not for it, or its cursor would age out while it listens.
    if (!text && Date.now() - toldAt >= WAIT_MS) text = frame("cursor", cursor, { cursor });
    if (text) {
      toldAt = Date.now();
      yield text;
    }
    if (isBehind) continue;
    await scheduler.wait(BETWEEN_READS_MS);
    waits++;
    isBehind = await feedObject(call.env).growthBeyond(cursor, WAIT_MS);
  }
  yield frame("cursor", cursor, { cursor });
}

/** The status has been sent, so a refusal is told as an event. Any other fault ends the stream, to be opened again. */
function lastWords(call: Call, error: unknown): string {
  if (error instanceof ApiError && [401, 403].includes(error.status))
    return frame("denied", null, { message: error.message });
  if (!(error instanceof ApiError || isInterruption(error))) logFault(call.requestId, error);
  return "";
}

export async function streamEvents(
  call: Call,
  search: Filters,
  after: number | undefined,
): Promise<Response> {
  const source = frames(call, search, after ?? (await call.db.get(logExtent())).latest);
  if (openStreams.held(Date.now()) >= MOST_STREAMS)
    throw shed(503, `Rackwire is at its limit of ${MOST_STREAMS} event streams.`);
  let leave = openStreams.take(1, Date.now());
  const encoder = new TextEncoder();
  let isCancelled = false;
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await source
        .next()
        .catch((error) => ({ done: true, value: lastWords(call, error) }));
      if (isCancelled) return;
      leave();
      leave = openStreams.take(done ? 0 : 1, Date.now());
      if (value) controller.enqueue(encoder.encode(value));
      if (done) controller.close();
    },
    cancel() {
      isCancelled = true;
      leave();
    },
  });
  return new Response(body, {
    headers: {
      "Content-Type": "text/event-stream; charset=utf-8",
      // Or a proxy would hold events back, to compress or buffer them.
      "Cache-Control": "no-store, no-transform",
      "X-Accel-Buffering": "no",
    },
  });
}
