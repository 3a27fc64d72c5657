import { Button, Group, NativeSelect } from "@mantine/core";
import { Boxes, Plus } from "lucide-react";
import { Link } from "react-router";
import { path } from "../../api/client.ts";
import { Addresses, Note } from "../../parts/cells.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Panel } from "../../parts/panel.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { useUrlState } from "../../parts/url-state.ts";
import { useSession } from "../../session/store.ts";
import { useGuests, useHosts } from "../queries.ts";
import { formatSize, type Guest } from "../resources.ts";
import { GuestActions } from "./actions.tsx";
import { CreateGuestForm } from "./create-form.tsx";
import { GuestStatus, useStatusOf } from "./status.tsx";

const diskOf = (guest: Guest) => guest["disk.sizes"].reduce((sum, size) => sum + size, 0);

export function GuestsPage() {
  const guests = useGuests();
  const hosts = useHosts().data?.map(({ name }) => name);
  const [host, setHost] = useUrlState("host");
  const search = useSearch("Search guests");
  const statusOf = useStatusOf();
  const { isAdmin } = useSession();
  const columns: Column<Guest>[] = [
    {
      header: "Name",
      sortBy: ({ name }) => name,
      cell: ({ name, os }) => (
        <>
          <PageLink to={path`/guests/${name}`}>{name}</PageLink>
          <Note>{os}</Note>
        </>
      ),
    },
    {
      header: "Status",
      sortBy: (row) => statusOf(row).label,
      cell: (row) => <GuestStatus status={statusOf(row)} />,
    },
    { header: "Host", sortBy: ({ pnode }) => pnode, cell: ({ pnode }) => pnode, visibleFrom: "xs" },
    { header: "Addresses", cell: (row) => <Addresses of={row["nic.ips"]} />, visibleFrom: "sm" },
    { header: "vCPUs", sortBy: (row) => row["be/vcpus"], cell: (row) => row["be/vcpus"], visibleFrom: "md" },
    {
      header: "Memory",
      sortBy: (row) => row["be/maxmem"],
      cell: (row) => formatSize(row["be/maxmem"]),
      visibleFrom: "md",
    },
    {
      header: "Disk",
      sortBy: diskOf,
      cell: (row) => (diskOf(row) ? formatSize(diskOf(row)) : "–"),
      visibleFrom: "lg",
    },
    { header: "Actions", actions: true, cell: (row) => isAdmin && <GuestActions guest={row} /> },
  ];
  const isShown = (row: Guest) =>
    (!host || row.pnode === host) &&
    search.matches(
      row.name,
      row.uuid,
      row.os,
      statusOf(row).label,
      ...row.tags,
      ...row["nic.ips"],
      ...row["nic.macs"],
    );

  const hasNoHost = hosts?.length === 0;
  const showHosts = (
    <Button component={Link} to="/hosts" variant="default">
      Show hosts
    </Button>
  );
  const empty = (
    <EmptyState
      icon={Boxes}
      title={host ? `No guests on ${host}` : "No guests yet"}
      action={hasNoHost && showHosts}
    >
      {hasNoHost
        ? "A guest needs a host, and none has joined."
        : "A guest is a virtual machine on one of the cluster's hosts."}
    </EmptyState>
  );
  const create = (
    <DialogButton title="Create a guest" form={<CreateGuestForm />} wide leftSection={<Plus size={16} />}>
      Create guest
    </DialogButton>
  );
  const controls = (
    <Group gap="xs" flex={1} wrap="nowrap">
      {search.field}
      <NativeSelect
        aria-label="Host"
        maw="45%"
        data={[{ value: "", label: "All hosts" }, ...new Set([...(hosts ?? []), ...(host ? [host] : [])])]}
        value={host}
        onChange={({ target }) => setHost(target.value)}
      />
    </Group>
  );
  return (
    <>
      <PageHeader title="Guests" actions={isAdmin && !hasNoHost && create} />
      <Panel flush actions={controls}>
        <Loaded query={guests}>
          {(rows) => (
            <DataTable
              label="Guests"
              rows={rows.filter(isShown)}
              columns={columns}
              rowKey={({ uuid }) => uuid}
              empty={search.nothing || empty}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
