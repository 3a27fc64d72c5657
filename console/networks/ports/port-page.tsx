import { Button, SimpleGrid, Stack } from "@mantine/core";
import { Footprints } from "lucide-react";
import { Link, useParams } from "react-router";
import { isNetworkDevice } from "../../../src/network/ports/owners.ts";
import { path } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { Absent, Addresses } from "../../parts/cells.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { EventList } from "../../parts/event-list.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Facts, Panel } from "../../parts/panel.tsx";
import { ResourcePage } from "../../parts/resource-page.tsx";
import { StatusBadge } from "../../parts/status-badge.tsx";
import { pageOf } from "../pages.ts";
import { namer, PORT_EVENTS, useFloatingIps, useNetworks, useRights, useSecurityGroups } from "../queries.ts";
import { EditAndDelete, ownedFacts, Status } from "../resource-parts.tsx";
import { addressesOf, nameOf, type Port } from "../resources.ts";
import { PortGroupsForm } from "./forms.tsx";
import { PortUser } from "./port-table.tsx";

function Details({ port, network }: { port: Port; network: string }) {
  const floating = useFloatingIps({ port_id: port.id }).data ?? [];
  const { "binding:host_id": host, "binding:vif_type": binding } = port;
  const floatingLinks = floating.map(({ id, floating_ip_address: address }) => (
    <div key={id}>
      <PageLink to={pageOf.floatingIp(address)}>{address}</PageLink>
    </div>
  ));
  return (
    <Facts
      facts={{
        Network: <PageLink to={pageOf.network(port.network_id)}>{network}</PageLink>,
        Addresses: <Addresses of={addressesOf(port)} />,
        ...(floating.length > 0 && { "Floating IP": floatingLinks }),
        "MAC address": <Addresses of={[port.mac_address]} />,
        "Used by": <PortUser port={port} />,
        ...(host !== undefined && { Host: host }),
        ...(binding && {
          Binding: binding === "binding_failed" ? <StatusBadge tone="bad">Failed</StatusBadge> : binding,
        }),
        "NIC type": port["binding:vnic_type"],
        ...ownedFacts(port),
      }}
    />
  );
}

function Filtering({ port }: { port: Port }) {
  const groupName = namer(useSecurityGroups().data);
  const { mayChange } = useRights();
  if (!port.port_security_enabled)
    return <Panel title="Filtering">Port security is off, so all traffic passes, from any address.</Panel>;
  const groups = port.security_groups.map((id) => (
    <div key={id}>
      <PageLink to={pageOf.group(id)}>{groupName(id)}</PageLink>
    </div>
  ));
  const change = (
    <DialogButton
      title="Change security groups"
      form={<PortGroupsForm port={port} />}
      variant="default"
      size="xs"
    >
      Change groups
    </DialogButton>
  );
  return (
    <Panel title="Filtering" actions={mayChange(port) && change}>
      <Facts
        facts={{
          "Security groups": groups.length > 0 ? groups : <Absent>None, so nothing passes</Absent>,
          "May also send as": <Addresses of={port.allowed_address_pairs.map((pair) => pair.ip_address)} />,
        }}
      />
    </Panel>
  );
}

function PortView({ port }: { port: Port }) {
  const network = namer(useNetworks().data)(port.network_id);
  const parent = { label: network, to: pageOf.network(port.network_id) };
  const { mayChange } = useRights();
  const actions = (
    <>
      <Button
        component={Link}
        to={path`/trace?from=${port.id}`}
        variant="default"
        leftSection={<Footprints size={15} />}
      >
        Trace
      </Button>
      {mayChange(port) && (
        <EditAndDelete
          of={port}
          member="port"
          path={path`/v2.0/ports/${port.id}`}
          list={parent.to}
          loss="Whatever uses it is cut off from the network, and its addresses are given up."
        />
      )}
    </>
  );
  return (
    <>
      <PageHeader
        title={nameOf(port)}
        parent={parent}
        description={port.description}
        badges={<Status of={port} />}
        actions={!isNetworkDevice(port.device_owner) && actions}
      />
      <SimpleGrid cols={{ base: 1, lg: 2 }} style={{ alignItems: "start" }}>
        <Stack>
          <Panel title="Details">
            <Details port={port} network={network} />
          </Panel>
          <Filtering port={port} />
        </Stack>
        <Panel title="Timeline" flush>
          <EventList path={path`/rackwire/v1/timeline/ports/${port.id}`} />
        </Panel>
      </SimpleGrid>
    </>
  );
}

export function PortPage() {
  const query = useGet<{ port: Port }>(path`/v2.0/ports/${useParams().id ?? ""}`, { live: PORT_EVENTS });
  return (
    <ResourcePage query={query} title="Port" parent={{ label: "Networks", to: "/networks" }}>
      {({ port }) => <PortView port={port} />}
    </ResourcePage>
  );
}
