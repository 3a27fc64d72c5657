/** How the runs are getting on, machine by machine. */
import { Anchor, Button, CloseButton, Group, Paper, Progress, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { path } from "../../api/client.ts";
import { StatusBadge, type Tone } from "../../parts/status-badge.tsx";
import { type Machine, nameOf, sentence } from "../machine.ts";
import { useObserved } from "../observable.ts";
import { useStores } from "../section.tsx";
import { hasUnsent, isOpen, type Outcome, type Run } from "./runs.ts";

const MOST_ROWS = 100;

/** In the order in which they are listed. */
const TONES = {
  failed: "bad",
  stopped: "warning",
  working: "busy",
  waiting: "neutral",
  done: "good",
} satisfies Record<Outcome["status"], Tone>;

function noteOf(outcome: Outcome): string {
  const following = outcome.status === "working" ? outcome.unsent : [];
  return [outcome.note, ...following.map(({ doing }) => doing.toLowerCase())].join(", then ");
}

function OutcomeList({ outcomes }: { outcomes: Outcome[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <ul className="machine-outcomes" tabIndex={0} aria-label="Results">
      {outcomes.slice(0, MOST_ROWS).map((outcome) => (
        <li key={outcome.machine.uuid}>
          <Anchor component={Link} to={path`/machines/${outcome.machine.uuid}`} size="sm" truncate>
            {nameOf(outcome.machine)}
          </Anchor>
          <span>
            <StatusBadge tone={TONES[outcome.status]}>{sentence(outcome.status)}</StatusBadge>
          </span>
          <span>{noteOf(outcome)}</span>
        </li>
      ))}
      {outcomes.length > MOST_ROWS && <li>and {(outcomes.length - MOST_ROWS).toLocaleString("en")} more</li>}
    </ul>
  );
}

interface CardProps {
  run: Run;
  select?(ids: string[]): void;
}

function RunCard({ run, select }: CardProps) {
  const { runs } = useStores();
  const [showsAll, setShowsAll] = useState(false);
  const groups = Object.entries(TONES)
    .map(([status, tone]) => ({
      status,
      tone,
      outcomes: run.outcomes.filter((each) => each.status === status),
    }))
    .filter(({ outcomes }) => outcomes.length > 0);
  const failed = run.outcomes.filter(({ status }) => status === "failed");
  const only = run.outcomes.length === 1 ? run.outcomes[0] : undefined;
  const listed = showsAll ? groups.flatMap(({ outcomes }) => outcomes) : failed;
  const needsTab = hasUnsent(run);

  return (
    <Paper component="section" aria-label={run.title} withBorder px="md" py="sm">
      <Group gap="xs" wrap="nowrap" align="flex-start">
        <Group gap="xs" flex={1} miw={0} justify="space-between">
          <div role="status" className="machine-run-summary">
            <Text span fw={600} size="sm">
              {run.title}
            </Text>{" "}
            <Text span size="sm" c={only?.status === "failed" ? "var(--bad)" : "dimmed"}>
              {only
                ? noteOf(only)
                : groups
                    .map(({ status, outcomes }) => `${outcomes.length.toLocaleString("en")} ${status}`)
                    .join(", ")}
            </Text>
          </div>
          <Group gap="xs">
            {select && !only && failed.length > 0 && (
              <Button
                size="compact-sm"
                variant="default"
                onClick={() => select(failed.map(({ machine }) => machine.uuid))}
              >
                Select the failed
              </Button>
            )}
            {!only && (
              <Button
                size="compact-sm"
                variant="default"
                aria-expanded={showsAll}
                onClick={() => setShowsAll(!showsAll)}
              >
                Details
              </Button>
            )}
            {needsTab && (
              <Button size="compact-sm" variant="default" onClick={() => runs.stop(run)}>
                Send no more
              </Button>
            )}
          </Group>
        </Group>
        {!needsTab && <CloseButton size={26} aria-label="Dismiss" onClick={() => runs.dismiss(run)} />}
      </Group>
      {!only && (
        <Progress.Root size="sm" mt="xs" aria-hidden>
          {groups
            .toReversed()
            .filter(({ status }) => status !== "waiting")
            .map(({ status, tone, outcomes }) => (
              <Progress.Section
                key={status}
                withAria={false}
                color={`var(--${tone}${status === "working" ? "-tint" : ""})`}
                value={(100 * outcomes.length) / run.outcomes.length}
              />
            ))}
        </Progress.Root>
      )}
      {needsTab && (
        <Text size="xs" c="dimmed" mt={6}>
          Keep this tab open: it sends the remaining requests. You can use other pages meanwhile.
        </Text>
      )}
      {!only && listed.length > 0 && <OutcomeList outcomes={listed} />}
    </Paper>
  );
}

/** A machine's own page shows its work and its last error, so there a run only adds what those leave out. */
function addsTo(machine: Machine, { outcomes }: Run): boolean {
  const own = outcomes.find((each) => each.machine.uuid === machine.uuid);
  if (!own) return false;
  return isOpen(own) ? own.unsent.length > 0 : own.status !== "done" && own.note !== machine.last_error;
}

export function RunCards({ machine, select }: { machine?: Machine } & Pick<CardProps, "select">) {
  const shown = useObserved(useStores().runs).filter((run) => !machine || addsTo(machine, run));
  if (shown.length === 0) return null;
  return (
    <Stack gap="xs" mb="md">
      {shown.map((run) => (
        <RunCard key={run.id} run={run} select={select} />
      ))}
    </Stack>
  );
}
