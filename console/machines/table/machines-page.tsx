import { Button, CloseButton, Group, Modal, Paper, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus, SearchX, Server } from "lucide-react";
import { useDeferredValue, useMemo } from "react";
import { useSearchParams } from "react-router";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { PageHeader } from "../../parts/page-header.tsx";
import { Panel } from "../../parts/panel.tsx";
import { useProjects } from "../../parts/projects.ts";
import { EmptyState, ErrorState, LoadingState } from "../../parts/states.tsx";
import { useSetUrlState, useUrlState } from "../../parts/url-state.ts";
import { useSession } from "../../session/store.ts";
import { ActionButtons } from "../actions/action-buttons.tsx";
import { RunCards } from "../actions/run-cards.tsx";
import { counted } from "../actions/targets.tsx";
import { EnrolForm } from "../forms/enrol-form.tsx";
import { toMac } from "../forms/enrolment.ts";
import type { Machine } from "../machine.ts";
import { useObserved } from "../observable.ts";
import { FLEET_KEY, useStores } from "../section.tsx";
import { FilterBar } from "./filter-bar.tsx";
import { MachineTable } from "./machine-table.tsx";
import { type Selection, useSelection } from "./selection.ts";
import { FILTER_NAMES, filtered, readOrder, searched, sorted } from "./view.ts";

function useFleet() {
  const { fleet } = useStores();
  const query = useQuery({
    queryKey: FLEET_KEY,
    // With no signal of the query's, the load goes on while a machine's page is open.
    queryFn: () => fleet.load().then(() => true),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: Number.POSITIVE_INFINITY,
    meta: { patched: true },
  });
  return { machines: useObserved(fleet), query };
}

/** Rows hold no MAC addresses, so the API is asked whose one is. */
function useSearch(machines: Machine[], search: string) {
  const { projectName } = useProjects();
  const address = toMac(search.trim());
  const { data: ports, isLoading } = useList<{ node_uuid: string }>(
    withQuery("/v1/ports", { address, fields: "node_uuid" }),
    "ports",
    { enabled: address !== undefined },
  );
  const found = useMemo(() => {
    const byAddress = ports ? machines.filter(({ uuid }) => uuid === ports[0]?.node_uuid) : [];
    return byAddress.length > 0 ? byAddress : searched(machines, search, projectName);
  }, [machines, search, ports, projectName]);
  return { found, isSearching: isLoading };
}

function SelectionBar({
  machines,
  rows,
  selection,
}: {
  machines: Machine[];
  rows: Machine[];
  selection: Selection;
}) {
  const selected = machines.filter(({ uuid }) => selection.ids.has(uuid));
  if (selected.length === 0) return null;
  const hidden = selected.length - rows.filter(({ uuid }) => selection.ids.has(uuid)).length;
  return (
    <Paper
      component="section"
      aria-label="Selection"
      className="machine-selection"
      withBorder
      shadow="lg"
      p="xs"
    >
      <Group gap="xs" justify="center">
        <Group gap={4} wrap="nowrap">
          <CloseButton aria-label="Clear the selection" onClick={() => selection.replace([])} />
          <Text size="sm" fw={600} role="status" mr="xs">
            {selected.length.toLocaleString("en")} selected
            {hidden > 0 && `, ${hidden.toLocaleString("en")} not shown`}
          </Text>
        </Group>
        <Group gap="xs" wrap="nowrap">
          <ActionButtons machines={selected} size="xs" />
        </Group>
      </Group>
    </Paper>
  );
}

export function MachinesPage() {
  const { canWrite, isAdmin, isSystem } = useSession();
  const { machines, query } = useFleet();
  const { projectName } = useProjects();
  const [parameters] = useSearchParams();
  const setInUrl = useSetUrlState();
  const [search, setSearch] = useUrlState("q");
  const [sort, setSort] = useUrlState("sort", "name");
  const [dialog, setDialog] = useUrlState("dialog");
  const order = useMemo(() => readOrder(sort), [sort]);
  const { found, isSearching } = useSearch(machines, useDeferredValue(search));
  const rows = useMemo(
    () => sorted(filtered(found, parameters), order, projectName),
    [found, parameters, order, projectName],
  );
  const selection = useSelection(rows);

  const enrolButton = isAdmin && (
    <Button leftSection={<Plus size={16} />} onClick={() => setDialog("enrol")}>
      Enrol a machine
    </Button>
  );
  const showAll = () => setInUrl(Object.fromEntries(["q", ...FILTER_NAMES].map((name) => [name, null])));
  const share = rows.length < machines.length ? `${rows.length.toLocaleString("en")} of ` : "";
  const count = `${share}${counted(machines.length)}${query.isLoading ? ", loading…" : query.error ? ", incomplete" : ""}`;

  function content() {
    if (rows.length > 0)
      return (
        <MachineTable
          {...{ rows, order, setSort, projectName }}
          selection={canWrite ? selection : undefined}
        />
      );
    if (query.error) return null;
    if (query.isFetching || isSearching) return <LoadingState rows={6} />;
    if (machines.length > 0)
      return (
        <EmptyState
          icon={SearchX}
          title="No machine matches"
          action={
            <Button variant="default" onClick={showAll}>
              Clear the search and filters
            </Button>
          }
        />
      );
    return (
      <EmptyState icon={Server} title="No machines yet" action={enrolButton}>
        {isSystem
          ? "Enrol one with the address of its BMC. A bridge that can reach that address does the rest."
          : "This project owns no machine, and leases none."}
      </EmptyState>
    );
  }

  return (
    <>
      <PageHeader
        title="Machines"
        description={<span role="status">{machines.length > 0 ? count : "Bare metal servers"}</span>}
        actions={machines.length > 0 && enrolButton}
      />
      <RunCards select={selection.replace} />
      <Panel flush>
        {machines.length > 0 && (
          <FilterBar machines={found} query={parameters} {...{ search, setSearch, projectName }} />
        )}
        {query.error && <ErrorState error={query.error} retry={query.refetch} />}
        <div className="machine-table-frame" aria-busy={query.isLoading}>
          {content()}
        </div>
      </Panel>
      <SelectionBar {...{ machines, rows, selection }} />
      <Modal
        opened={dialog === "enrol"}
        onClose={() => setDialog(null)}
        title="Enrol a machine"
        size="lg"
        closeOnClickOutside={false}
      >
        <EnrolForm close={() => setDialog(null)} />
      </Modal>
    </>
  );
}
