import { Box, Group, Paper, SimpleGrid, Skeleton, Stack, Text } from "@mantine/core";
import { Boxes, Cable, type LucideIcon, Network, Server, Webhook } from "lucide-react";
import { Link } from "react-router";
import { hasFailed, isWorking } from "../machines/machine.ts";
import { Panel } from "../parts/panel.tsx";
import { EmptyState, Loaded } from "../parts/states.tsx";
import type { Tone } from "../parts/status-badge.tsx";
import { counted } from "../parts/text.ts";
import { useSession } from "../session/store.ts";
import type { Machine } from "./machines.ts";
import type { Sources } from "./sources.ts";

interface FigureProps<Item> {
  label: string;
  icon: LucideIcon;
  to: string;
  query: { data?: Item[]; isLoading: boolean };
  note(items: Item[]): string | undefined;
}

function Figure<Item>({ label, icon: Icon, to, query: { data, isLoading }, note }: FigureProps<Item>) {
  return (
    <Paper component={Link} to={to} withBorder p="md" className="figure" aria-busy={isLoading}>
      <Group justify="space-between" c="dimmed" wrap="nowrap">
        <Text size="sm" fw={500}>
          {label}
        </Text>
        <Icon size={17} />
      </Group>
      <Skeleton visible={isLoading}>
        <Text fz={28} fw={650} lh={1.35}>
          {data?.length.toLocaleString() ?? "–"}
        </Text>
        <Text size="xs" c="dimmed" mih="1lh">
          {data && note(data)}
        </Text>
      </Skeleton>
    </Paper>
  );
}

export function Figures({
  sources: { machines, networks, routers, guests, hosts, bridges, webhooks },
}: {
  sources: Sources;
}) {
  const { isSystem } = useSession();
  const among =
    <Item,>(word: string, applies: (item: Item) => boolean) =>
    (items: Item[]) =>
      `${items.filter(applies).length.toLocaleString()} ${word}`;
  return (
    <SimpleGrid cols={{ base: 2, md: isSystem ? 4 : 3 }} spacing={{ base: "sm", sm: "md" }}>
      <Figure
        label="Machines"
        icon={Server}
        to="/machines"
        query={machines}
        note={among("deployed", ({ provision_state }) => provision_state === "active")}
      />
      <Figure
        label="Networks"
        icon={Network}
        to="/networks"
        query={networks}
        note={() => routers.data && counted(routers.data.length, "router")}
      />
      {isSystem ? (
        <>
          <Figure
            label="Guests"
            icon={Boxes}
            to="/guests"
            query={guests}
            note={among(
              `running, on ${counted(hosts.data?.length ?? 0, "host")}`,
              ({ status }) => status === "running",
            )}
          />
          <Figure
            label="Bridges"
            icon={Cable}
            to="/bridges"
            query={bridges}
            note={among("connected", ({ connected }) => connected)}
          />
        </>
      ) : (
        <Figure
          label="Webhooks"
          icon={Webhook}
          to="/webhooks"
          query={webhooks}
          note={among("healthy", ({ state }) => state === "ok")}
        />
      )}
    </SimpleGrid>
  );
}

function toneOf(machine: Machine): Tone {
  if (hasFailed(machine)) return "bad";
  if (isWorking(machine)) return "busy";
  return ["active", "available"].includes(machine.provision_state) ? "good" : "neutral";
}

function StateBars({ machines }: { machines: Machine[] }) {
  const states = new Map<string, { tone: Tone; count: number }>();
  for (const machine of machines)
    states.set(machine.provision_state, {
      tone: toneOf(machine),
      count: (states.get(machine.provision_state)?.count ?? 0) + 1,
    });
  return (
    <Stack gap={0} py={6}>
      {[...states]
        .sort(([one, a], [other, b]) => b.count - a.count || one.localeCompare(other))
        .map(([state, { tone, count }]) => (
          <Link key={state} to={`/machines?state=${encodeURIComponent(state)}`} className="row-button">
            <Text size="sm" w={110}>
              {state}
            </Text>
            <Box flex={1} h={8} bdrs="xl" bg="var(--neutral-tint)">
              <Box
                data-tone={tone}
                h="100%"
                bdrs="xl"
                bg="var(--tone)"
                miw={8}
                w={`${(100 * count) / machines.length}%`}
              />
            </Box>
            <Text size="sm" fw={600} ta="right" w={44}>
              {count.toLocaleString()}
            </Text>
          </Link>
        ))}
    </Stack>
  );
}

export const MachineStates = ({ sources }: { sources: Sources }) => (
  <Panel title="Machines by state" flush>
    <Loaded query={sources.machines}>
      {(machines) =>
        machines.length > 0 ? (
          <StateBars machines={machines} />
        ) : (
          <EmptyState icon={Server} title="No machines yet" />
        )
      }
    </Loaded>
  </Panel>
);
