import { Box, Group, Stack, Text } from "@mantine/core";
import { ArrowUpRight, Check, CircleHelp, type LucideIcon, X } from "lucide-react";
import type { Hop, Trace } from "../../../src/network/trace/answer-schema.ts";
import { path } from "../../api/client.ts";
import { PageLink } from "../../parts/page-link.tsx";
import { Panel } from "../../parts/panel.tsx";
import type { Tone } from "../../parts/status-badge.tsx";
import { pageOf } from "../pages.ts";

const VERDICTS: Record<Trace["verdict"], { title: string; tone: Tone; icon: LucideIcon }> = {
  reaches: { title: "It arrives, and the reply comes back", tone: "good", icon: Check },
  stopped: { title: "It is stopped", tone: "bad", icon: X },
  leaves: { title: "It leaves what Rackwire can follow", tone: "busy", icon: ArrowUpRight },
  unknown: { title: "It depends on something that cannot be seen", tone: "warning", icon: CircleHelp },
};

const PAGES: Partial<Record<Hop["resource"], [noun: string, page: (id: string) => string]>> = {
  port: ["Port", pageOf.port],
  network: ["Network", pageOf.network],
  router: ["Router", pageOf.router],
  floatingip: ["Floating IP", pageOf.floatingIp],
  security_group_rule: ["Group", (id) => path`/security-groups?q=${id}`],
};

function Step({ hop: { resource, id, stops, text } }: { hop: Hop }) {
  const [noun, page] = PAGES[resource] ?? [];
  return (
    <Group component="li" gap="sm" px="md" py={10} wrap="nowrap" bg={stops ? "var(--bad-tint)" : undefined}>
      <span
        className="tone-icon"
        data-tone={stops ? "bad" : "good"}
        role="img"
        aria-label={stops ? "Stops" : "Passes"}
      >
        {stops ? <X size={15} /> : <Check size={15} />}
      </span>
      <Box flex={1} miw={0}>
        {text}
      </Box>
      {page && id && (
        <Box flex="none" fz="xs">
          <PageLink to={page(id)}>{noun}</PageLink>
        </Box>
      )}
    </Group>
  );
}

export function Answer({ trace: { verdict, reason, packet, hops } }: { trace: Trace }) {
  const { title, tone, icon: Icon } = VERDICTS[verdict];
  const way = (direction: Hop["direction"], heading: string) => {
    const steps = [...hops.entries()].filter(([, hop]) => hop.direction === direction);
    return (
      steps.length > 0 && (
        <Panel title={heading} flush>
          <ol className="divided">
            {steps.map(([at, hop]) => (
              <Step key={at} hop={hop} />
            ))}
          </ol>
        </Panel>
      )
    );
  };
  return (
    <Stack>
      <Group
        role="status"
        aria-label="Verdict"
        data-tone={tone}
        bg="var(--tint)"
        p="md"
        bdrs="md"
        wrap="nowrap"
        align="flex-start"
      >
        <Icon size={24} color="var(--tone)" style={{ flex: "none" }} />
        <Box miw={0}>
          <Text fw={650} c="var(--tone)">
            {title}
          </Text>
          <Text size="sm">{reason}</Text>
          <Text size="xs" ff="monospace" mt={6}>
            {packet}
          </Text>
        </Box>
      </Group>
      {way("request", "The way there")}
      {way("reply", "The way back")}
    </Stack>
  );
}
