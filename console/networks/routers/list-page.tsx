import { Plus, Router as RouterIcon } from "lucide-react";
import { Absent, Addresses } from "../../parts/cells.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Panel } from "../../parts/panel.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { pageOf } from "../pages.ts";
import { namer, useNetworks, useRights, useRouters } from "../queries.ts";
import { nameColumn, Status, useProjectColumn } from "../resource-parts.tsx";
import { outsideAddressesOf, type Router } from "../resources.ts";
import { CreateRouterForm } from "./forms.tsx";

export function RoutersPage() {
  const routers = useRouters();
  const networkName = namer(useNetworks().data);
  const search = useSearch("Search routers");
  const { mayCreate } = useRights();
  const columns: Column<Router>[] = [
    nameColumn(pageOf.router),
    {
      header: "Gateway",
      sortBy: ({ external_gateway_info: gateway }) => gateway && networkName(gateway.network_id),
      cell: ({ external_gateway_info: gateway }) =>
        gateway ? (
          <PageLink to={pageOf.network(gateway.network_id)}>{networkName(gateway.network_id)}</PageLink>
        ) : (
          <Absent>None</Absent>
        ),
    },
    {
      header: "Outside address",
      cell: (row) => <Addresses of={outsideAddressesOf(row)} />,
      visibleFrom: "sm",
    },
    ...useProjectColumn(),
    { header: "Status", cell: (row) => <Status of={row} /> },
  ];
  const empty = (
    <EmptyState icon={RouterIcon} title="No routers yet">
      A router joins subnets to each other, and to the outside.
    </EmptyState>
  );
  const create = (
    <DialogButton title="Create a router" form={<CreateRouterForm />} leftSection={<Plus size={16} />}>
      Create router
    </DialogButton>
  );
  return (
    <>
      <PageHeader title="Routers" actions={mayCreate && create} />
      <Panel flush actions={search.field}>
        <Loaded query={routers}>
          {(rows) => (
            <DataTable
              label="Routers"
              rows={rows.filter((row) =>
                search.matches(row.name, row.description, row.id, ...outsideAddressesOf(row)),
              )}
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
