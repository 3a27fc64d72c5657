import { Button, Center } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import type { ReactNode } from "react";
import { api, withQuery } from "../api/client.ts";
import { type EventFilter, matches, type RackwireEvent } from "../live/event.ts";
import { EventRow } from "./event-row.tsx";
import { EmptyState, Loaded } from "./states.tsx";

const ANY = ["*"];
const MOST_READS = 5;

interface Page {
  events: RackwireEvent[];
  next: string | null;
}

/** A page can be short, or empty, and still have more behind it. */
async function readPage(link: string, size: number, only: EventFilter, signal: AbortSignal): Promise<Page> {
  const page: Page = { events: [], next: link };
  for (let reads = 0; page.next && page.events.length < size && reads < MOST_READS; reads++) {
    const { events, next }: Page = await api.get(page.next, { signal });
    page.events.push(...events.filter((event) => matches(only, event)));
    page.next = next;
  }
  return page;
}

interface Props {
  /** The events list with its filters, or a timeline: path`/rackwire/v1/timeline/nodes/${uuid}`. */
  path: string;
  pageSize?: number;
  /** Leaves out what the path's own filters cannot. It must not change while the path stays the same. */
  only?: EventFilter;
  /** The events that may add to it. By default, any that `only` passes. */
  live?: EventFilter;
  /** Only the first page. */
  brief?: boolean;
  empty?: ReactNode;
}

/** Events, newest first and live. Put it in a `<Panel flush>`. */
export function EventList({ path, pageSize = 30, only = ANY, live = only, brief, empty }: Props) {
  const first = withQuery(path, { limit: only === ANY ? pageSize : 100 });
  const query = useInfiniteQuery({
    queryKey: [first, "event pages"],
    queryFn: ({ pageParam, signal }) => readPage(pageParam, pageSize, only, signal),
    initialPageParam: first,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ events }) => events).slice(0, brief ? pageSize : undefined),
    meta: { live },
  });
  const hasOlder = query.hasNextPage && !brief;
  return (
    <Loaded query={query}>
      {(events) => (
        <>
          {events.length === 0 &&
            (hasOlder ? (
              <EmptyState icon={History} title="Nothing recent" />
            ) : (
              (empty ?? <EmptyState icon={History} title="Nothing has happened yet" />)
            ))}
          <ol className="divided">
            {events.map((event) => (
              <EventRow key={event.id} event={event} />
            ))}
          </ol>
          {hasOlder && (
            <Center p="sm" style={{ borderTop: "1px solid var(--line)" }}>
              <Button
                variant="default"
                size="xs"
                loading={query.isFetchingNextPage}
                onClick={() => query.fetchNextPage()}
              >
                Show older
              </Button>
            </Center>
          )}
        </>
      )}
    </Loaded>
  );
}
