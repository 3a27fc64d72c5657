/** Reads a stream of events with a stock parser. */
import { createParser } from "eventsource-parser";
import { vi } from "vitest";

export async function openEventStream(url, headers) {
  const closing = new AbortController();
  const response = await fetch(url, { headers, signal: closing.signal });
  const messages = [];
  const parser = createParser({
    onEvent: ({ event, id, data }) => messages.push({ name: event, id, data: JSON.parse(data) }),
  });
  const read = async () => {
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) parser.feed(text);
  };
  return {
    response,
    messages,
    events: () => messages.filter(({ name }) => !name).map(({ data }) => data),
    /** Resolves when the server has ended it. */
    ended: read().catch(() => undefined),
    until: (wanted) => vi.waitUntil(() => messages.find(wanted), { timeout: 60_000, interval: 10 }),
    close: () => closing.abort(),
  };
}
