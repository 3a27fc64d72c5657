import { Box, Button, Group, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { HardDrive } from "lucide-react";
import { Link } from "react-router";
import { path } from "../../api/client.ts";
import { grouped } from "../../networks/resources.ts";
import { Note } from "../../parts/cells.tsx";
import { Meter } from "../../parts/meter.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Panel } from "../../parts/panel.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { StatusBadge } from "../../parts/status-badge.tsx";
import { counted } from "../../parts/text.ts";
import { together } from "../../parts/together.ts";
import { useSession } from "../../session/store.ts";
import { useGuests, useHosts } from "../queries.ts";
import { formatSize, type Guest, type Host } from "../resources.ts";
import { HostActions } from "./actions.tsx";
import { stateOf } from "./state.ts";

const sum = <Item,>(items: Item[], of: (item: Item) => number | null) =>
  items.reduce((all, item) => all + (of(item) ?? 0), 0);

function Capacity({ host, guests }: { host: Host; guests: Guest[] }) {
  const { mtotal, mnode, mfree, ctotal, dtotal, dfree } = host;
  if (mtotal === null || ctotal === null)
    return (
      <Text size="sm" c="dimmed">
        Its capacity is not known while it is away.
      </Text>
    );
  const memory = mtotal - (mnode ?? 0);
  const vcpus = sum(guests, (guest) => (guest.oper_state ? guest["be/vcpus"] : 0));
  const gauges = [
    { label: "Memory", used: memory - (mfree ?? 0), size: memory, format: formatSize },
    { label: "vCPUs", used: vcpus, size: ctotal, format: String, mayExceed: true },
    ...(dtotal ? [{ label: "Storage", used: dtotal - (dfree ?? 0), size: dtotal, format: formatSize }] : []),
  ];
  return gauges.map(({ label, used, size, format, mayExceed }) => (
    <Group key={label} wrap="nowrap" align="flex-start" gap="xs">
      <Text size="xs" c="dimmed" w={56} flex="none">
        {label}
      </Text>
      <Box flex={1}>
        <Meter
          label={label}
          share={size > 0 ? used / size : 0}
          text={`${format(used)} of ${format(size)}`}
          mayExceed={mayExceed}
        />
      </Box>
    </Group>
  ));
}

function HostCard({ host, guests }: { host: Host; guests: Guest[] }) {
  const { tone, label } = stateOf(host);
  return (
    <Paper component="section" aria-label={host.name} withBorder p="md" miw={0}>
      <Stack gap="sm" h="100%">
        <Group wrap="nowrap" align="flex-start" gap="xs">
          <Box flex={1} miw={0}>
            <Title order={2}>{host.name}</Title>
            <Note>
              {host.pip} · group {host.group}
            </Note>
          </Box>
          <Group gap={4} wrap="nowrap">
            <StatusBadge tone={tone}>{label}</StatusBadge>
            {useSession().isAdmin && <HostActions host={host} />}
          </Group>
        </Group>
        <Capacity host={host} guests={guests} />
        <Group gap="xs" mt="auto" justify="space-between">
          <PageLink to={path`/guests?host=${host.name}`}>{counted(host.pinst_cnt, "guest")}</PageLink>
          <Note>{host.sinst_cnt > 0 && counted(host.sinst_cnt, "mirror")}</Note>
        </Group>
      </Stack>
    </Paper>
  );
}

export function HostsPage() {
  const query = together({ hosts: useHosts(), guests: useGuests() });
  const search = useSearch("Search hosts");
  const { hosts = [], guests = [] } = query.data ?? {};
  const guestsOn = grouped(guests, (guest) => guest.pnode);
  const shown = hosts.filter((host) => search.matches(host.name, host.group, host.pip, stateOf(host).label));
  const serving = hosts.filter((host) => stateOf(host).takesGuests);
  const summary = `${serving.length} of ${hosts.length} in service, with ${formatSize(sum(serving, (host) => host.mfree))} of memory free for guests.`;
  const addBridge = (
    <Button component={Link} to="/bridges" variant="default">
      Show bridges
    </Button>
  );
  const empty = (
    <EmptyState icon={HardDrive} title="No hosts yet" action={addBridge}>
      A bridge whose config has a [hypervisor] table joins as a host.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Hosts"
        description={hosts.length > 0 && summary}
        actions={hosts.length > 0 && search.field}
      />
      {shown.length > 0 ? (
        <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }}>
          {shown.map((host) => (
            <HostCard key={host.name} host={host} guests={guestsOn(host.name)} />
          ))}
        </SimpleGrid>
      ) : (
        <Panel flush>
          <Loaded query={query}>{() => search.nothing || empty}</Loaded>
        </Panel>
      )}
    </>
  );
}
