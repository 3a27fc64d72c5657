import type { ReactNode } from "react";
import { isRouterInterface, isRouterPort, Owner } from "../../../src/network/ports/owners.ts";
import { path } from "../../api/client.ts";
import { Absent, Addresses } from "../../parts/cells.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { collator } from "../../parts/text.ts";
import { useSession } from "../../session/store.ts";
import { pageOf } from "../pages.ts";
import { Status } from "../resource-parts.tsx";
import { addressesOf, nameOf, type PortBrief } from "../resources.ts";

const GUEST = "compute:ganeti";
const MACHINE = "baremetal:none";

const ROLES = new Map<string, string>([
  [GUEST, "Guest"],
  [MACHINE, "Machine"],
  [Owner.routerGateway, "Router gateway"],
  [Owner.floatingIp, "Floating IP"],
  [Owner.metadata, "Metadata and DHCP"],
  [Owner.dhcp, "DHCP"],
]);

export const roleOf = ({ device_owner: owner }: PortBrief): string =>
  isRouterInterface(owner) ? "Router interface" : (ROLES.get(owner) ?? owner);

/** For a choice among ports. */
export const portOption = (port: PortBrief) => ({
  value: port.id,
  label: [nameOf(port), ...addressesOf(port)].join(" · "),
});

/** What has the port, with a link if that has a page. */
export function PortUser({ port }: { port: PortBrief }) {
  const { isSystem } = useSession();
  const { device_owner: owner, device_id: id } = port;
  if (!owner) return <Absent>Nothing</Absent>;
  const page =
    (isRouterPort(owner) && pageOf.router(id)) ||
    (owner === Owner.floatingIp && pageOf.floatingIp(id)) ||
    (owner === GUEST && isSystem && path`/guests/${id}`) ||
    (owner === MACHINE && path`/machines/${id}`);
  return page && id ? <PageLink to={page}>{roleOf(port)}</PageLink> : roleOf(port);
}

const columns: Column<PortBrief>[] = [
  {
    header: "Name",
    sortBy: nameOf,
    cell: (row) => <PageLink to={pageOf.port(row.id)}>{nameOf(row)}</PageLink>,
  },
  {
    header: "Addresses",
    sortBy: (row) => addressesOf(row)[0],
    cell: (row) => <Addresses of={addressesOf(row)} />,
  },
  { header: "Used by", sortBy: roleOf, cell: (row) => <PortUser port={row} />, visibleFrom: "xs" },
  { header: "Status", sortBy: (row) => row.status, cell: (row) => <Status of={row} /> },
];

const byAddress = (a: PortBrief, b: PortBrief) =>
  collator.compare(addressesOf(a)[0] ?? "", addressesOf(b)[0] ?? "");

export const PortTable = ({ ports, empty }: { ports: PortBrief[]; empty: ReactNode }) => (
  <DataTable
    label="Ports"
    rows={ports.toSorted(byAddress)}
    columns={columns}
    rowKey={({ id }) => id}
    empty={empty}
  />
);
