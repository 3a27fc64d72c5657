/** Events from the list and from the stream. Following outlasts restarts, and never passes over a gap. */
import { setTimeout as sleep } from "node:timers/promises";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import * as v from "valibot";
import { type Event, eventSchema, pageSchema } from "../src/events/event-schema.ts";
import { type Client, RequestFailed, restAfter, statusOf } from "./client.ts";
import { moment, plain } from "./terminal.ts";

export const EVENTS = "/rackwire/v1/events";
export const timelineOf = (kind: string, ident: string) =>
  `/rackwire/v1/timeline/${kind}/${encodeURIComponent(ident)}`;

/** The status of a cursor that has aged out. */
export const AGED_OUT = 410;
const PAGE = 1000;
/** The server speaks every few seconds, so a stream that is silent for this long is dead. */
const SILENCE_MS = 30_000;
const TIMELINE_POLL_MS = 1000;
const RETRY_MS = { first: 250, longest: 5000 };

export interface Source {
  /** The list, or a timeline. */
  path: string;
  filters: Record<string, string>;
}

export function eventLine({ id, time, level, type, summary, actor, actor_name }: Event): string {
  const by = actor ? `, by ${actor_name ?? actor}` : "";
  return `${moment(time)}  ${id}  ${level.padEnd(7)}  ${summary}  [${type}${by}]`;
}

/** Gives up to `most` events in the order of the query, and returns the cursor of the first and the last page. */
export async function readList(
  client: Client,
  { path, filters }: Source,
  query: Record<string, string>,
  most: number,
  take: (event: Event) => void,
): Promise<{ first: number; last: number }> {
  const limit = String(Math.max(1, Math.min(most, PAGE)));
  const cursors: number[] = [];
  let left = most;
  for await (const page of client.pages(
    pageSchema,
    `${path}?${new URLSearchParams({ ...filters, ...query, limit })}`,
  )) {
    cursors.push(page.cursor);
    for (const event of page.events.slice(0, left)) take(event);
    left -= page.events.length;
    if (left <= 0) break;
  }
  return { first: cursors[0] ?? 0, last: cursors.at(-1) ?? 0 };
}

/** The newest, oldest first, and the cursor that follows them. */
export async function newestEvents(client: Client, source: Source, most: number, query = {}) {
  const events: Event[] = [];
  const { first } = await readList(client, source, query, most, (event) => events.push(event));
  return { events: events.reverse(), cursor: first };
}

/** It ends when the stream does, for whatever reason. */
async function* messages(client: Client, path: string): AsyncGenerator<EventSourceMessage> {
  const closing = new AbortController();
  const watchdog = setTimeout(() => closing.abort(), SILENCE_MS);
  try {
    const reader = (await client.open(path, closing.signal)).body
      ?.pipeThrough(new TextDecoderStream())
      .getReader();
    const parsed: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => parsed.push(message) });
    for (;;) {
      const text = (await reader?.read().catch(() => undefined))?.value;
      if (text === undefined) return;
      parser.feed(text);
      yield* parsed.splice(0);
      watchdog.refresh();
    }
  } finally {
    clearTimeout(watchdog);
    closing.abort();
  }
}

const notice = v.object({ message: v.string() });

/** Gives each event, and between events how far the log has been looked at. */
async function* news(client: Client, source: Source, cursor: number): AsyncGenerator<Event | number> {
  const after = String(cursor);
  const query = new URLSearchParams({ ...source.filters, after });
  if (source.path !== EVENTS) {
    // A timeline has no stream.
    for await (const page of client.pages(pageSchema, `${source.path}?${query}`))
      yield* page.next ? page.events : [...page.events, page.cursor];
    return sleep(TIMELINE_POLL_MS);
  }
  // After `denied` the stream ends. Opening it again then renews the token, or says why it cannot.
  for await (const { event, id, data } of messages(client, `${EVENTS}/stream?${query}`)) {
    if (event === "expired") throw new RequestFailed(AGED_OUT, v.parse(notice, JSON.parse(data)).message);
    if (event === undefined) yield v.parse(eventSchema, JSON.parse(data));
    else if (id) yield Number(id);
  }
}

export async function follow(
  client: Client,
  source: Source,
  after: number,
  take: (event: Event) => void,
): Promise<never> {
  let [cursor, failures] = [after, 0];
  for (;;) {
    let failure: unknown;
    try {
      for await (const each of news(client, source, cursor)) {
        if (failures > 0) console.error(`Connected again. Going on after ${cursor}.`);
        failures = 0;
        if (typeof each !== "number") take(each);
        cursor = typeof each === "number" ? each : each.id;
      }
    } catch (error) {
      failure = error;
      const status = statusOf(error) ?? 400;
      if (status > 0 && status < 500 && status !== 429) throw error;
      if (failures++ === 0 && error instanceof Error)
        console.error(plain([`Trying again: ${error.message}`]));
    }
    await restAfter(failure, Math.min(RETRY_MS.first * 2 ** failures, RETRY_MS.longest));
  }
}
