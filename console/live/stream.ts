/** Follows the event stream for as long as it is wanted, resuming from the last id after each break. */
import { createParser } from "eventsource-parser";
import { retryAfterMs } from "../../src/bridges/protocol/retry-after.ts";
import { FETCH_DEFAULTS } from "../api/send.ts";
import { authHeaders, checkSession } from "../session/store.ts";
import type { RackwireEvent } from "./event.ts";

export type Connection = "connecting" | "live" | "reconnecting" | "refused";

interface Listener {
  onEvent(event: RackwireEvent): void;
  onConnection(connection: Connection): void;
  /** The stream has begun anew, so anything may have changed unseen. */
  onGap(): void;
}

/** Well over the time between the server's keep-alives. */
const SILENCE_MS = 20_000;
const LONGEST_WAIT_MS = 10_000;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

const whenVisible = async () => {
  if (document.hidden)
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
};

export async function followEvents(listener: Listener, stop: AbortSignal): Promise<void> {
  let cursor: string | undefined;
  let failures = 0;
  let askedMs = 0;

  async function read(connection: AbortController): Promise<number> {
    let silence = setTimeout(() => connection.abort(), SILENCE_MS);
    const parser = createParser({
      onEvent({ event, id, data }) {
        if (event === "ready") {
          failures = 0;
          if (cursor === undefined) listener.onGap();
          listener.onConnection("live");
        }
        if (!event) listener.onEvent(JSON.parse(data));
        cursor = event === "expired" ? undefined : (id ?? cursor);
      },
    });
    try {
      const response = await fetch(`/rackwire/v1/events/stream${cursor ? `?after=${cursor}` : ""}`, {
        ...FETCH_DEFAULTS,
        headers: { ...authHeaders(), Accept: "text/event-stream" },
        signal: AbortSignal.any([stop, connection.signal]),
      });
      askedMs = retryAfterMs(response.headers.get("Retry-After"));
      if (!response.ok || !response.body) return response.status;
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        clearTimeout(silence);
        silence = setTimeout(() => connection.abort(), SILENCE_MS);
        parser.feed(chunk.value);
      }
      return response.status;
    } finally {
      clearTimeout(silence);
    }
  }

  while (!stop.aborted) {
    // A browser has six HTTP/1.1 connections to a host, so a hidden tab gives its own back.
    await whenVisible();
    const connection = new AbortController();
    document.addEventListener("visibilitychange", () => connection.abort(), { signal: connection.signal });
    failures += 1;
    const status = await read(connection).catch(() => 0);
    connection.abort();
    if (stop.aborted) return;
    if (status === 401) void checkSession();
    if (status === 400 || status === 410) cursor = undefined;
    if (failures > 0 && !document.hidden) listener.onConnection(status === 403 ? "refused" : "reconnecting");
    await pause(askedMs + Math.min(200 * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2));
  }
}
