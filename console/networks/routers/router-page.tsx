import { Button, SimpleGrid, Stack, Text } from "@mantine/core";
import { Plus, Split, Unlink } from "lucide-react";
import { useParams } from "react-router";
import { isRouterInterface } from "../../../src/network/ports/owners.ts";
import { api, path } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { Addresses, RowAction } from "../../parts/cells.tsx";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Facts, Panel } from "../../parts/panel.tsx";
import { ResourcePage } from "../../parts/resource-page.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { together } from "../../parts/together.ts";
import { pageOf } from "../pages.ts";
import { namer, useNetworks, usePorts, useRights, useSubnets } from "../queries.ts";
import { EditAndDelete, ownedFacts, Status } from "../resource-parts.tsx";
import { nameOf, outsideAddressesOf, type Router } from "../resources.ts";
import { AttachForm, GatewayForm } from "./forms.tsx";

const PARENT = { label: "Routers", to: "/routers" };

function GatewayPanel({ router }: { router: Router }) {
  const networkName = namer(useNetworks().data);
  const gateway = router.external_gateway_info;
  const clear = () =>
    confirmDestroy({
      title: `Remove the gateway of ${nameOf(router)}?`,
      body: "Its subnets lose their way to the outside, and it gives up its outside addresses.",
      confirmLabel: "Remove",
      action: () => api.put(path`/v2.0/routers/${router.id}`, { router: { external_gateway_info: null } }),
    });
  const action = gateway ? (
    <Button variant="default" size="xs" onClick={clear}>
      Remove gateway
    </Button>
  ) : (
    <DialogButton title="Set the gateway" form={<GatewayForm router={router} />} variant="default" size="xs">
      Set gateway
    </DialogButton>
  );
  const networks = [...new Set(router.external_gateways.map((each) => each.network_id))].map((id) => (
    <div key={id}>
      <PageLink to={pageOf.network(id)}>{networkName(id)}</PageLink>
    </div>
  ));
  return (
    <Panel title="Gateway" actions={useRights().mayChange(router) && action}>
      {gateway ? (
        <Facts
          facts={{
            Network: networks,
            Address: <Addresses of={outsideAddressesOf(router)} />,
            "Source NAT": gateway.enable_snat ? "On" : "Off",
          }}
        />
      ) : (
        <Text size="sm" c="dimmed">
          It has none, so it routes only between its own subnets.
        </Text>
      )}
    </Panel>
  );
}

function SubnetsPanel({ router }: { router: Router }) {
  const query = together({
    ports: usePorts({ device_id: router.id }),
    subnets: useSubnets(),
    networks: useNetworks(),
  });
  const { ports = [], subnets = [], networks } = query.data ?? {};
  const networkName = namer(networks);
  const mayChange = useRights().mayChange(router);
  const rows = ports
    .filter((port) => isRouterInterface(port.device_owner))
    .flatMap((port) =>
      port.fixed_ips.map((ip) => ({
        ...ip,
        port,
        cidr: subnets.find(({ id }) => id === ip.subnet_id)?.cidr ?? ip.ip_address,
      })),
    );
  type Row = (typeof rows)[number];
  const detach = ({ subnet_id, cidr }: Row) =>
    confirmDestroy({
      title: `Detach ${cidr}?`,
      body: `Its machines and guests lose every route through ${nameOf(router)}. The subnet stays.`,
      confirmLabel: "Detach",
      action: () => api.put(path`/v2.0/routers/${router.id}/remove_router_interface`, { subnet_id }),
    });
  const columns: Column<Row>[] = [
    {
      header: "Network",
      cell: ({ port }) => (
        <PageLink to={pageOf.network(port.network_id)}>{networkName(port.network_id)}</PageLink>
      ),
    },
    { header: "Subnet", cell: ({ cidr }) => <Addresses of={[cidr]} /> },
    {
      header: "Router's port",
      cell: (row) => <PageLink to={pageOf.port(row.port.id)}>{row.ip_address}</PageLink>,
      visibleFrom: "sm",
    },
    { header: "Status", cell: ({ port }) => <Status of={port} />, visibleFrom: "xs" },
    {
      header: "Actions",
      actions: true,
      cell: (row) =>
        mayChange && <RowAction label={`Detach ${row.cidr}`} icon={Unlink} onClick={() => detach(row)} />,
    },
  ];
  const empty = (
    <EmptyState icon={Split} title="No subnets attached">
      Attach one to route its traffic through this router.
    </EmptyState>
  );
  const attach = (
    <DialogButton
      title="Attach a subnet"
      form={<AttachForm router={router} attached={rows.map((row) => row.subnet_id)} />}
      variant="default"
      size="xs"
      leftSection={<Plus size={14} />}
    >
      Attach subnet
    </DialogButton>
  );
  return (
    <Panel title="Subnets" flush actions={mayChange && attach}>
      <Loaded query={query}>
        {() => (
          <DataTable
            label="Subnets"
            rows={rows}
            columns={columns}
            rowKey={(row) => row.port.id + row.ip_address}
            empty={empty}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function RouterPage() {
  const address = path`/v2.0/routers/${useParams().id ?? ""}`;
  const query = useGet<{ router: Router }>(address, { live: ["router.*"] });
  const { mayChange } = useRights();
  const loss =
    "Its gateway and its routes go with it. A router that has subnets or floating IPs cannot be deleted.";
  return (
    <ResourcePage query={query} title="Router" parent={PARENT}>
      {({ router }) => (
        <>
          <PageHeader
            title={nameOf(router)}
            parent={PARENT}
            description={router.description}
            badges={<Status of={router} />}
            actions={
              mayChange(router) && (
                <EditAndDelete of={router} member="router" path={address} list={PARENT.to} loss={loss} />
              )
            }
          />
          <Stack>
            <SubnetsPanel router={router} />
            <SimpleGrid cols={{ base: 1, md: 2 }}>
              <GatewayPanel router={router} />
              <Panel title="Details">
                <Facts
                  facts={{
                    "Static routes": (
                      <Addresses
                        of={router.routes.map((each) => `${each.destination} via ${each.nexthop}`)}
                      />
                    ),
                    ...ownedFacts(router),
                  }}
                />
              </Panel>
            </SimpleGrid>
          </Stack>
        </>
      )}
    </ResourcePage>
  );
}
