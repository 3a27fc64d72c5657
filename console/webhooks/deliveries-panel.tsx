import { SegmentedControl, Text } from "@mantine/core";
import { Send } from "lucide-react";
import { withQuery } from "../api/client.ts";
import { useGet } from "../api/queries.ts";
import { type Column, DataTable } from "../parts/data-table.tsx";
import { Panel } from "../parts/panel.tsx";
import { RelativeTime } from "../parts/relative-time.tsx";
import { EmptyState, Loaded } from "../parts/states.tsx";
import { StatusBadge } from "../parts/status-badge.tsx";
import { useUrlState } from "../parts/url-state.ts";
import { type Delivery, FOLLOW_DELIVERIES, webhookPath } from "./webhooks.ts";

/** All that the log keeps. */
const LIMIT = 1000;
const TONES = { delivered: "good", failed: "bad", dropped: "warning" } as const;
const CHOICES = [
  { value: "all", label: "All" },
  { value: "delivered", label: "Delivered" },
  { value: "failed", label: "Failed" },
];

const columns: Column<Delivery>[] = [
  { header: "Outcome", cell: ({ outcome }) => <StatusBadge tone={TONES[outcome]}>{outcome}</StatusBadge> },
  {
    header: "Event",
    cell: ({ type, event_id, detail }) => (
      <div style={{ overflowWrap: "anywhere" }}>
        {type}
        {event_id !== null && (
          <Text span inherit c="dimmed">
            {" "}
            · {event_id}
          </Text>
        )}
        {detail && (
          <Text size="xs" c="dimmed">
            {detail}
          </Text>
        )}
      </div>
    ),
  },
  { header: "Answer", cell: ({ status }) => status ?? "None", visibleFrom: "sm" },
  { header: "Attempt", cell: ({ attempt }) => attempt, visibleFrom: "md" },
  {
    header: "Took",
    cell: ({ duration_ms }) => `${duration_ms} ms`,
    sortBy: ({ duration_ms }) => duration_ms,
    visibleFrom: "md",
  },
  { header: "When", cell: ({ time }) => <RelativeTime time={time} /> },
];

export function DeliveriesPanel({ id }: { id: string }) {
  const [outcome, setOutcome] = useUrlState("outcome", "all");
  const log = useGet<{ deliveries: Delivery[] }>(
    withQuery(`${webhookPath(id)}/deliveries`, { limit: LIMIT, outcome: outcome === "all" ? null : outcome }),
    { ...FOLLOW_DELIVERIES, keepPrevious: true },
  );
  return (
    <Panel
      title="Deliveries"
      flush
      actions={
        <SegmentedControl
          size="xs"
          aria-label="Outcome"
          data={CHOICES}
          value={outcome}
          onChange={setOutcome}
        />
      }
    >
      <Loaded query={log}>
        {({ deliveries }) => (
          <DataTable
            label="Deliveries"
            rows={deliveries}
            columns={columns}
            rowKey={(delivery) => delivery.id}
            empty={
              <EmptyState
                icon={Send}
                title={outcome === "all" ? "Nothing has been sent yet" : "No such deliveries"}
              />
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}
