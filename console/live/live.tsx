/** Keeps the tab's queries current from its one event stream. */
import { type Query, useQueryClient } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useEffectEvent, useState } from "react";
import { hasStatus } from "../api/errors.ts";
import { type EventFilter, matches, type RackwireEvent } from "./event.ts";
import { type Connection, followEvents } from "./stream.ts";

const BATCH_MS = 250;
/** A query rests for twice as long as it took, up to this, so that open tabs do not load a busy server. */
const LONGEST_REST_MS = 5000;
/** Pages wait this long for the stream, since what is read before it opens has to be read again. */
const HEAD_START_MS = 1000;

const REFUSAL = "rackwire.request.refuse";

const subscribers = new Set<(events: RackwireEvent[]) => void>();
const ConnectionContext = createContext<Connection>("connecting");

export const useConnection = () => use(ConnectionContext);

/** For a page that patches its own data. It gets the matching events in order, a few times a second at most. */
export function useLiveEvents(filter: EventFilter, handle: (events: RackwireEvent[]) => void): void {
  const receive = useEffectEvent((events: RackwireEvent[]) => {
    const wanted = events.filter((event) => matches(filter, event));
    if (wanted.length > 0) handle(wanted);
  });
  useEffect(() => {
    const subscriber = (events: RackwireEvent[]) => receive(events);
    subscribers.add(subscriber);
    return () => void subscribers.delete(subscriber);
  }, []);
}

export function LiveUpdates({ paused, children }: { paused: boolean; children: ReactNode }) {
  const client = useQueryClient();
  const [connection, setConnection] = useState<Connection>("connecting");

  useEffect(() => {
    if (paused) return;
    const stop = new AbortController();
    const arrived: RackwireEvent[] = [];
    const outdated = new Set<Query>();
    /** Outdated by refusals alone. One that is itself refused would make another with each fetch, without end. */
    const byRefusals = new Set<Query>();
    const restsUntil = new WeakMap<Query, number>();
    const queries = () => client.getQueryCache().getAll();

    function flush() {
      const events = arrived.splice(0);
      if (events.length > 0) {
        for (const subscriber of subscribers) subscriber(events);
        for (const query of queries()) {
          const live = query.meta?.live;
          for (const event of events)
            if (live && matches(live, event)) (event.type === REFUSAL ? byRefusals : outdated).add(query);
        }
      }
      for (const query of byRefusals) {
        if (query.state.fetchStatus !== "idle") continue;
        byRefusals.delete(query);
        if (!hasStatus(query.state.error, 403)) outdated.add(query);
      }
      // A fetch under way may have missed the change. It ends first, or a busy log would starve it.
      for (const query of outdated) {
        if (query.state.fetchStatus !== "idle" || Date.now() < (restsUntil.get(query) ?? 0)) continue;
        outdated.delete(query);
        const began = Date.now();
        void client
          .invalidateQueries({ queryKey: query.queryKey, exact: true })
          .then(() =>
            restsUntil.set(query, Date.now() + Math.min(2 * (Date.now() - began), LONGEST_REST_MS)),
          );
      }
    }

    const timer = setInterval(flush, BATCH_MS);
    const headStart = setTimeout(
      () => setConnection((now) => (now === "connecting" ? "reconnecting" : now)),
      HEAD_START_MS,
    );
    void followEvents(
      {
        onEvent: (event) => arrived.push(event),
        onConnection(now) {
          setConnection(now);
          if (now === "live") for (const query of queries()) if (query.state.error) outdated.add(query);
        },
        onGap() {
          for (const query of queries()) outdated.add(query);
        },
      },
      stop.signal,
    );
    return () => {
      stop.abort();
      clearInterval(timer);
      clearTimeout(headStart);
    };
  }, [client, paused]);

  return <ConnectionContext value={connection}>{children}</ConnectionContext>;
}
