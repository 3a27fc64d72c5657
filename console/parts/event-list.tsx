import { Box, Button, Center, Code, Stack, Text, UnstyledButton } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Activity, CircleAlert, History, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, withQuery } from "../api/client.ts";
import type { EventFilter, RackwireEvent } from "../live/event.ts";
import { Copyable } from "./copyable.tsx";
import { Facts } from "./panel.tsx";
import { exactTime, RelativeTime } from "./relative-time.tsx";
import { EmptyState, Loaded } from "./states.tsx";

const LEVELS = {
  info: { tone: "neutral", Icon: Activity },
  warning: { tone: "warning", Icon: TriangleAlert },
  error: { tone: "bad", Icon: CircleAlert },
};

function EventRow({ event }: { event: RackwireEvent }) {
  const [open, setOpen] = useState(false);
  const { tone, Icon } = LEVELS[event.level];
  return (
    <li>
      <UnstyledButton className="row-button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="tone-icon" data-tone={tone}>
          <Icon size={15} />
        </span>
        <Box component="span" flex={1} miw={0}>
          {event.summary}
        </Box>
        <Text span size="xs" c="dimmed">
          <RelativeTime time={event.time} />
        </Text>
      </UnstyledButton>
      {open && (
        <Stack p="md">
          <Facts facts={{ Time: exactTime(event.time), Request: <Copyable text={event.request_id} /> }} />
          <Code block>{JSON.stringify(event.payload, null, 2)}</Code>
        </Stack>
      )}
    </li>
  );
}

interface Props {
  /** The events list with its filters, or a timeline: path`/rackwire/v1/timeline/nodes/${uuid}`. */
  path: string;
  pageSize?: number;
  /** The events that may add to it. By default, any. */
  live?: EventFilter;
  /** Only the first page. */
  brief?: boolean;
  empty?: ReactNode;
}

/** Events, newest first and live. Put it in a `<Panel flush>`. */
export function EventList({ path, pageSize = 30, live = ["*"], brief, empty }: Props) {
  const first = withQuery(path, { limit: pageSize });
  const query = useInfiniteQuery({
    queryKey: [first, "event pages"],
    queryFn: ({ pageParam, signal }) =>
      api.get<{ events: RackwireEvent[]; next: string | null }>(pageParam, { signal }),
    initialPageParam: first,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ events }) => events),
    meta: { live },
  });
  return (
    <Loaded query={query}>
      {(events) => (
        <>
          {events.length === 0 && (empty ?? <EmptyState icon={History} title="Nothing has happened yet" />)}
          <ol className="divided">
            {events.map((event) => (
              <EventRow key={event.id} event={event} />
            ))}
          </ol>
          {query.hasNextPage && !brief && (
            <Center p="sm">
              <Button variant="default" size="xs" onClick={() => query.fetchNextPage()}>
                Show older
              </Button>
            </Center>
          )}
        </>
      )}
    </Loaded>
  );
}
