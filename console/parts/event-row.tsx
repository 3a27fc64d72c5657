import { Box, Code, Group, Stack, Text, UnstyledButton } from "@mantine/core";
import {
  Activity,
  Boxes,
  Cable,
  CircleAlert,
  type LucideIcon,
  Network,
  Server,
  TriangleAlert,
  UserRound,
  Webhook,
} from "lucide-react";
import { useState } from "react";
import { withQuery } from "../api/client.ts";
import type { RackwireEvent } from "../live/event.ts";
import { useSession } from "../session/store.ts";
import { Copyable } from "./copyable.tsx";
import { PageLink } from "./page-link.tsx";
import { Facts } from "./panel.tsx";
import { exactTime, RelativeTime } from "./relative-time.tsx";

const TROUBLE = { warning: ["warning", TriangleAlert], error: ["bad", CircleAlert] } as const;

/** The first that matches. Neutron's types have no prefix of their own. */
const ICONS: [RegExp, LucideIcon][] = [
  [/^(baremetal|rackwire\.node)\./, Server],
  [/^cluster\./, Boxes],
  [/^identity\./, UserRound],
  [/^rackwire\.bridge\./, Cable],
  [/^rackwire\.webhook\./, Webhook],
  [/^rackwire\./, Activity],
];

const PAGES: [RegExp, string][] = [
  [/^(baremetal|rackwire)\.node\./, "/machines"],
  [/^network\.(create|update)\./, "/networks"],
  [/^port\.(create|update)\./, "/networks/ports"],
  [/^router\.(create|update)\./, "/routers"],
  [/^security_group\.(create|update)\./, "/security-groups"],
  [/^cluster\.instance\./, "/guests"],
  [/^cluster\.job\./, "/jobs"],
  [/^rackwire\.webhook\./, "/webhooks"],
];

function Details({ event }: { event: RackwireEvent }) {
  const { type, resource_id, resource_name, request_id } = event;
  const page = !/\.(delete|remove)\b/.test(type) && PAGES.find(([pattern]) => pattern.test(type))?.[1];
  return (
    <Stack gap="sm" px="md" pb="md" pt="xs" pl={{ sm: 56 }}>
      <Facts
        facts={{
          Time: exactTime(event.time),
          Event: `${event.id}, ${event.level}`,
          Resource: (
            <Group gap="0 1rem">
              {page ? (
                <PageLink to={`${page}/${encodeURIComponent(resource_id)}`}>
                  {resource_name || "Open"}
                </PageLink>
              ) : (
                resource_name
              )}
              <Copyable text={resource_id} label="the resource's id" />
              <PageLink to={withQuery("/events", { resource_id })}>Its events</PageLink>
            </Group>
          ),
          Request: (
            <Group gap="0 1rem">
              <Copyable text={request_id} label="the request's id" />
              <PageLink to={withQuery("/events", { request_id })}>All that it did</PageLink>
            </Group>
          ),
        }}
      />
      {Object.keys(event.payload).length > 0 && (
        <Code block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {JSON.stringify(event.payload, null, 2)}
        </Code>
      )}
    </Stack>
  );
}

export function EventRow({ event }: { event: RackwireEvent }) {
  const [open, setOpen] = useState(false);
  const { user } = useSession();
  const [tone, Icon] =
    event.level === "info"
      ? ["neutral", ICONS.find(([pattern]) => pattern.test(event.type))?.[1] ?? Network]
      : TROUBLE[event.level];
  const actor = event.actor_name ?? (event.actor === user.id ? user.name : event.actor);
  return (
    <li>
      <UnstyledButton className="row-button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="tone-icon" data-tone={tone}>
          <Icon size={15} {...(event.level !== "info" && { role: "img", "aria-label": event.level })} />
        </span>
        <Box component="span" flex={1} miw={0}>
          <Text span size="sm" lineClamp={open ? undefined : 2}>
            {event.summary}
          </Text>
          <Text span display="block" size="xs" c="dimmed">
            {event.type}
            {actor && ` · ${actor}`}
          </Text>
        </Box>
        <Text span size="xs" c="dimmed">
          <RelativeTime time={event.time} />
        </Text>
      </UnstyledButton>
      {open && <Details event={event} />}
    </li>
  );
}
