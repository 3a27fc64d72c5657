import { Group } from "@mantine/core";
import { Globe, Link2, Plus, Trash2, Unlink } from "lucide-react";
import { api, path } from "../../api/client.ts";
import { Absent, Addresses, Note, RowAction } from "../../parts/cells.tsx";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { openDialog } from "../../parts/dialog-form.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Panel } from "../../parts/panel.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { pageOf } from "../pages.ts";
import { namer, useFloatingIps, useNetworks, useRights } from "../queries.ts";
import { Status, useProjectColumn } from "../resource-parts.tsx";
import { type FloatingIp, nameOf } from "../resources.ts";
import { AllocateForm, AssociateForm } from "./forms.tsx";

function Target({ floating }: { floating: FloatingIp }) {
  const { port_id: id, port_details, fixed_ip_address, port_forwardings = [] } = floating;
  if (!id)
    return port_forwardings.length > 0 ? (
      `Forwarded ports: ${port_forwardings.length}`
    ) : (
      <Absent>Nothing</Absent>
    );
  return (
    <>
      <PageLink to={pageOf.port(id)}>{nameOf({ id, name: port_details?.name ?? "" })}</PageLink>
      <Note>{fixed_ip_address}</Note>
    </>
  );
}

function Actions({ floating }: { floating: FloatingIp }) {
  const { id, floating_ip_address: address, fixed_ip_address: target } = floating;
  const disassociate = () =>
    confirmDestroy({
      title: `Disassociate ${address}?`,
      body: `It no longer leads to ${target}, and connections through it break. The project keeps the address.`,
      confirmLabel: "Disassociate",
      action: () => api.put(path`/v2.0/floatingips/${id}`, { floatingip: { port_id: null } }),
    });
  const release = () =>
    confirmDestroy({
      title: `Release ${address}?`,
      body: "Connections through it break, and another project may be given the address.",
      confirmLabel: "Release",
      action: () => api.delete(path`/v2.0/floatingips/${id}`),
    });
  return (
    <Group gap={2} wrap="nowrap">
      {target ? (
        <RowAction label={`Disassociate ${address}`} icon={Unlink} onClick={disassociate} />
      ) : (
        <RowAction
          label={`Associate ${address}`}
          icon={Link2}
          onClick={() => openDialog(`Associate ${address}`, <AssociateForm floating={floating} />)}
        />
      )}
      <RowAction label={`Release ${address}`} icon={Trash2} onClick={release} />
    </Group>
  );
}

export function FloatingIpsPage() {
  const query = useFloatingIps();
  const networkName = namer(useNetworks().data);
  const search = useSearch("Search floating IPs");
  const { mayCreate, mayChange } = useRights();
  const columns: Column<FloatingIp>[] = [
    {
      header: "Address",
      sortBy: (row) => row.floating_ip_address,
      cell: (row) => (
        <>
          <Addresses of={[row.floating_ip_address]} />
          <Note>{row.description}</Note>
        </>
      ),
    },
    { header: "Leads to", sortBy: (row) => row.port_details?.name, cell: (row) => <Target floating={row} /> },
    {
      header: "Network",
      visibleFrom: "sm",
      cell: ({ floating_network_id: id }) => <PageLink to={pageOf.network(id)}>{networkName(id)}</PageLink>,
    },
    ...useProjectColumn(),
    { header: "Status", cell: (row) => <Status of={row} />, visibleFrom: "xs" },
    { header: "Actions", actions: true, cell: (row) => mayChange(row) && <Actions floating={row} /> },
  ];
  const empty = (
    <EmptyState icon={Globe} title="No floating IPs yet">
      A floating IP is an outside address that leads to a port behind a router.
    </EmptyState>
  );
  const allocate = (
    <DialogButton title="Allocate a floating IP" form={<AllocateForm />} leftSection={<Plus size={16} />}>
      Allocate floating IP
    </DialogButton>
  );
  const matches = (row: FloatingIp) =>
    search.matches(
      row.floating_ip_address,
      row.fixed_ip_address,
      row.description,
      row.id,
      row.port_details?.name,
    );
  return (
    <>
      <PageHeader title="Floating IPs" actions={mayCreate && allocate} />
      <Panel flush actions={search.field}>
        <Loaded query={query}>
          {(rows) => (
            <DataTable
              label="Floating IPs"
              rows={rows.filter(matches)}
              columns={columns}
              rowKey={({ id }) => id}
              empty={search.nothing || empty}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
