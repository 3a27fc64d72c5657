import { Group } from "@mantine/core";
import { Network as NetworkIcon, Plus } from "lucide-react";
import { Addresses } from "../../parts/cells.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { Panel } from "../../parts/panel.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { together } from "../../parts/together.ts";
import { shareOf } from "../address-use.ts";
import { pageOf } from "../pages.ts";
import { useHeld, useNetworks, useRights, useSubnets } from "../queries.ts";
import { nameColumn, Status, useProjectColumn } from "../resource-parts.tsx";
import { grouped, type Network } from "../resources.ts";
import { AddressMeter, fullness } from "./address-meter.tsx";
import { NetworkBadges, segmentOf } from "./badges.tsx";
import { CreateNetworkForm } from "./create-form.tsx";

export function NetworksPage() {
  const query = together({ networks: useNetworks(), subnets: useSubnets() });
  const held = useHeld();
  const search = useSearch("Search networks");
  const { mayCreate } = useRights();
  const subnetsOn = grouped(query.data?.subnets ?? [], (subnet) => subnet.network_id);
  const cidrsOf = ({ id }: Network) => subnetsOn(id).map((subnet) => subnet.cidr);
  const segments: Column<Network> = {
    header: "Segment",
    cell: segmentOf,
    sortBy: segmentOf,
    visibleFrom: "lg",
  };

  const columns: Column<Network>[] = [
    nameColumn(pageOf.network),
    {
      header: "Subnets",
      cell: (row) => <Addresses of={cidrsOf(row)} />,
      sortBy: (row) => cidrsOf(row)[0],
      visibleFrom: "xs",
    },
    {
      header: "Addresses in use",
      cell: (row) => <AddressMeter network={row} subnets={subnetsOn(row.id)} held={held} />,
      sortBy: (row) => shareOf(fullness(subnetsOn(row.id), held.data)),
    },
    ...(query.data?.networks.some(segmentOf) ? [segments] : []),
    ...useProjectColumn(),
    {
      header: "Status",
      visibleFrom: "sm",
      cell: (row) => (
        <Group gap={6}>
          <Status of={row} />
          <NetworkBadges network={row} />
        </Group>
      ),
    },
  ];
  const empty = (
    <EmptyState icon={NetworkIcon} title="No networks yet">
      A network joins machines and guests, and its subnets give them their addresses.
    </EmptyState>
  );
  const create = (
    <DialogButton title="Create a network" form={<CreateNetworkForm />} wide leftSection={<Plus size={16} />}>
      Create network
    </DialogButton>
  );
  return (
    <>
      <PageHeader title="Networks" actions={mayCreate && create} />
      <Panel flush actions={search.field}>
        <Loaded query={query}>
          {({ networks }) => (
            <DataTable
              label="Networks"
              rows={networks.filter((row) =>
                search.matches(row.name, row.description, row.id, segmentOf(row), ...cidrsOf(row)),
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
