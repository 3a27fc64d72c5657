import { Box, Group, Text } from "@mantine/core";
import {
  Boxes,
  Cable,
  ChevronRight,
  CircleCheck,
  Eye,
  HardDrive,
  ListChecks,
  type LucideIcon,
  Network,
  Server,
  Webhook,
} from "lucide-react";
import { Link } from "react-router";
import { hasStatus, messageOf } from "../api/errors.ts";
import { Panel } from "../parts/panel.tsx";
import { RelativeTime, toDate, useNow } from "../parts/relative-time.tsx";
import { LoadingState } from "../parts/states.tsx";
import { StatusBadge } from "../parts/status-badge.tsx";
import {
  bridgeConcerns,
  type Concern,
  epochConcerns,
  guestConcerns,
  hostConcerns,
  jobConcerns,
  machineConcerns,
  ovnConcerns,
  webhookConcerns,
} from "./concerns.ts";
import type { Sources } from "./sources.ts";

/** Of one kind, so that a hundred failed machines do not bury the bridge that explains them. */
const MOST_SHOWN = 4;

type Row = Concern & { icon: LucideIcon };

const worstFirst = (a: Concern, b: Concern) => Number(b.tone === "bad") - Number(a.tone === "bad");
const timeOf = ({ since }: Concern) => toDate(since ?? 0).getTime();

function gather(sources: Sources, now: number) {
  const kind = <Item,>(
    noun: string,
    icon: LucideIcon,
    to: string,
    query: { data?: Item | Item[]; error: unknown; isLoading: boolean },
    judge: (item: Item, now: number) => Concern[],
  ) => {
    const items = Array.isArray(query.data) ? query.data : query.data ? [query.data] : [];
    const all = items
      .flatMap((item) => judge(item, now))
      .sort((a, b) => worstFirst(a, b) || timeOf(b) - timeOf(a) || a.title.localeCompare(b.title));
    // What could not be read must not pass for healthy.
    if (query.error && !hasStatus(query.error, 403))
      all.unshift({
        tone: "warning",
        title: `The ${noun} could not be checked`,
        detail: messageOf(query.error),
        to,
      });
    const [shown, rest] =
      all.length > MOST_SHOWN + 1 ? [all.slice(0, MOST_SHOWN), all.slice(MOST_SHOWN)] : [all, []];
    if (rest[0])
      shown.push({ tone: rest[0].tone, title: `And ${rest.length.toLocaleString()} more ${noun}`, to });
    return {
      rows: shown.map((concern): Row => ({ ...concern, icon })),
      count: all.length,
      isLoading: query.isLoading,
    };
  };
  return [
    kind("restores and imports", Eye, "/events", sources.epoch, epochConcerns),
    kind("bridges", Cable, "/bridges", sources.bridges, bridgeConcerns),
    kind("OVN findings", Network, "/bridges", sources.ovn, ovnConcerns),
    kind("hosts", HardDrive, "/hosts", sources.hosts, hostConcerns),
    kind(
      "machines",
      Server,
      "/machines?status=needs+attention&status=in+maintenance",
      sources.machines,
      machineConcerns,
    ),
    kind("guests", Boxes, "/guests", sources.guests, guestConcerns),
    kind("jobs", ListChecks, "/jobs", sources.failedJobs, jobConcerns),
    kind("webhooks", Webhook, "/webhooks", sources.webhooks, webhookConcerns),
  ];
}

function ConcernRow({ icon: Icon, tone, title, detail, since, to }: Row) {
  return (
    <li>
      <Link to={to} className="row-button">
        <span className="tone-icon" data-tone={tone}>
          <Icon size={15} role="img" aria-label={tone === "bad" ? "Fault" : "Warning"} />
        </span>
        <Box flex={1} miw={0}>
          <Text size="sm" fw={600}>
            {title}
          </Text>
          {detail && (
            <Text size="sm" c="dimmed" lineClamp={2}>
              {detail}
            </Text>
          )}
        </Box>
        {since && (
          <Text size="xs" c="dimmed" visibleFrom="xs">
            <RelativeTime time={since} />
          </Text>
        )}
        <ChevronRight size={16} color="var(--mantine-color-dimmed)" />
      </Link>
    </li>
  );
}

export function Attention({ sources }: { sources: Sources }) {
  const kinds = gather(sources, useNow());
  const rows = kinds.flatMap((kind) => kind.rows).sort(worstFirst);
  const count = kinds.reduce((sum, kind) => sum + kind.count, 0);
  const isLoading = kinds.some((kind) => kind.isLoading);
  return (
    <Panel
      title="Needs attention"
      flush
      actions={rows[0] && <StatusBadge tone={rows[0].tone}>{count.toLocaleString()}</StatusBadge>}
    >
      <ul className="divided">
        {rows.map((row) => (
          <ConcernRow key={`${row.to} ${row.title} ${row.detail}`} {...row} />
        ))}
      </ul>
      {isLoading && <LoadingState rows={2} />}
      {!isLoading && count === 0 && (
        <Group p="md" gap="sm" wrap="nowrap">
          <span className="tone-icon" data-tone="good" style={{ width: 40, height: 40 }}>
            <CircleCheck size={22} />
          </span>
          <div>
            <Text fw={600} size="sm">
              All is well
            </Text>
            <Text size="sm" c="dimmed">
              Nothing that you can see has failed, stalled or gone away.
            </Text>
          </div>
        </Group>
      )}
    </Panel>
  );
}
