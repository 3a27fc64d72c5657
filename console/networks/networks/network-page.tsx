import { Group, Stack } from "@mantine/core";
import { Cable, Plus } from "lucide-react";
import { useParams } from "react-router";
import { path } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { Facts, Panel } from "../../parts/panel.tsx";
import { ResourcePage } from "../../parts/resource-page.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { CreatePortForm } from "../ports/forms.tsx";
import { PortTable, roleOf } from "../ports/port-table.tsx";
import { NETWORK_EVENTS, usePorts, useRights } from "../queries.ts";
import { EditAndDelete, ownedFacts, Status } from "../resource-parts.tsx";
import { addressesOf, type Network, nameOf } from "../resources.ts";
import { NetworkBadges, segmentOf } from "./badges.tsx";
import { SubnetsPanel } from "./subnets-panel.tsx";

const PARENT = { label: "Networks", to: "/networks" };

function PortsPanel({ network }: { network: Network }) {
  const ports = usePorts({ network_id: network.id });
  const search = useSearch("Search ports");
  const { mayCreate, mayChange } = useRights();
  const empty = (
    <EmptyState icon={Cable} title="No ports yet">
      Each machine, guest and router on this network has one.
    </EmptyState>
  );
  const actions = (
    <Group gap="xs" flex="1 1 18rem" justify="flex-end" wrap="nowrap">
      {search.field}
      {(mayChange(network) || (mayCreate && network.shared)) && (
        <DialogButton
          title="Add a port"
          form={<CreatePortForm network={network} />}
          variant="default"
          flex="none"
          leftSection={<Plus size={14} />}
        >
          Add port
        </DialogButton>
      )}
    </Group>
  );
  return (
    <Panel title="Ports" flush actions={actions}>
      <Loaded query={ports}>
        {(rows) => (
          <PortTable
            ports={rows.filter((row) => search.matches(row.name, row.id, roleOf(row), ...addressesOf(row)))}
            empty={search.nothing || empty}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function NetworkPage() {
  const address = path`/v2.0/networks/${useParams().id ?? ""}`;
  const query = useGet<{ network: Network }>(address, { live: NETWORK_EVENTS });
  const { mayChange } = useRights();
  return (
    <ResourcePage query={query} title="Network" parent={PARENT}>
      {({ network }) => (
        <>
          <PageHeader
            title={nameOf(network)}
            parent={PARENT}
            description={network.description}
            badges={
              <>
                <Status of={network} />
                <NetworkBadges network={network} />
              </>
            }
            actions={
              mayChange(network) && (
                <EditAndDelete
                  of={network}
                  member="network"
                  path={address}
                  list={PARENT.to}
                  loss="Its subnets are deleted with it. A network that machines, guests or routers use cannot be deleted."
                />
              )
            }
          />
          <Stack>
            <SubnetsPanel network={network} />
            <PortsPanel network={network} />
            <Panel title="Details">
              <Facts
                facts={{
                  ...(segmentOf(network) && { Segment: segmentOf(network) }),
                  MTU: network.mtu,
                  "Port security": network.port_security_enabled ? "On for new ports" : "Off for new ports",
                  ...ownedFacts(network),
                }}
              />
            </Panel>
          </Stack>
        </>
      )}
    </ResourcePage>
  );
}
