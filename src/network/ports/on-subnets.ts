/** What becomes of a network's ports when its subnets come, change and go. */
import { and, not, type SQL, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import type { Query } from "../../db/database.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { ledgerOf, reserve } from "../ipam/plan.ts";
import { readReach } from "../ipam/reach.ts";
import { type Allocation, hold, ipAllocations, release, releaseWhere } from "../ipam/store.ts";
import { automaticAddress, exhausted, serves, subnetsInReach } from "../ipam/wishes.ts";
import { isAutoAddressed } from "../subnets/layout.ts";
import { subnetCollection } from "../subnets/rules.ts";
import { type Subnet, subnetsOn } from "../subnets/store.ts";
import { metadataPorts } from "./metadata.ts";
import { DISPENSABLE_OWNERS, isRouterInterface, Owner, ROUTER_INTERFACE_OWNERS } from "./owners.ts";
import { portCollection } from "./rules.ts";
import { type Port, ports } from "./store.ts";

const { table } = ports;

/** Makes these writes to the ports' addresses, and has their rows follow. */
function rewrite(batch: Batch, portIds: string[], writes: SQL[]): void {
  if (portIds.length === 0) return;
  const ids = [...new Set(portIds)];
  batch.write(
    ...writes,
    sql`update ${table} set fixed_ips = (select json_group_array(
        json_object('subnet_id', subnet_id, 'ip_address', ip_address) order by ip_address)
      from ${ipAllocations} where port_id = ${table.uuid}) where ${isAmong(table.uuid, ids)}`,
  );
  batch.touch(portCollection, ids);
}

export const give = (batch: Batch, allocations: Allocation[]) =>
  rewrite(
    batch,
    allocations.map((each) => each.port_id),
    hold(allocations),
  );

/** Where DHCP is being switched on the address is `required`; any other change takes one if it can. */
async function serveMetadata(batch: Batch, rows: Subnet[], required: boolean): Promise<void> {
  const byNetwork = await metadataPorts(batch, [...new Set(rows.map((row) => row.network_id))]);
  const lacking = rows.flatMap((subnet) => {
    const port = byNetwork.get(subnet.network_id);
    if (!port || port.fixed_ips.some((ip) => ip.subnet_id === subnet.uuid)) return [];
    if (serves(subnet, Owner.metadata)) return { port, subnet };
    if (required) throw invalidInput(`a subnet with DHCP must serve the metadata port, ${Owner.metadata}`);
    return [];
  });
  batch.unchanged(
    portCollection,
    lacking.map(({ port }) => port),
  );
  const ips = await reserve(
    batch,
    lacking.map(({ port, subnet }) =>
      isAutoAddressed(subnet) ? automaticAddress(port, subnet) : { from: [subnet], lowest: true },
    ),
  );
  const allocations = lacking.flatMap(({ port }, at) => {
    if (!ips[at] && required) throw exhausted(port);
    return ips[at] ? { ...ips[at], port_id: port.uuid } : [];
  });
  give(batch, allocations);
}

/** With only the columns that addressing needs, since a network may have thousands. */
const briefPorts = (where: SQL): Query<Port[]> => ({
  statement: sql`select uuid, revision, network_id, device_owner, mac_address, host_id, vnic_type, profile, fixed_ips from ${table} where ${where}`,
  decode: (rows) => rows.map((row) => ports.decode(row)),
});

async function addressExistingPorts(batch: Batch, added: Subnet[]): Promise<void> {
  if (added.length === 0) return;
  const ids = [...new Set(added.map((subnet) => subnet.network_id))];
  const onNetworks = isAmong(table.network_id, ids);
  const [existing, siblings] = await batch.session.db.read(briefPorts(onNetworks), subnetsOn(ids));
  batch.unchanged(portCollection, existing);
  batch.write(guard(sql`(select count(*) from ${table} where ${onNetworks}) = ${existing.length}`));
  const reach = await readReach(batch, existing, added);
  const allocations = existing
    .filter((port) => !isRouterInterface(port.device_owner))
    .flatMap((port) => {
      const own = [...siblings, ...added].filter((subnet) => subnet.network_id === port.network_id);
      return subnetsInReach(port, own, reach, port.fixed_ips)
        .filter((subnet) => added.includes(subnet))
        .map((subnet) => ({ ...automaticAddress(port, subnet), port_id: port.uuid }));
    });
  give(batch, allocations);
}

const holders = (where: SQL | undefined) =>
  sql`select port_id from ${ipAllocations} join ${table} on ${table.uuid} = port_id where ${where}`;

const onSubnets = (rows: Subnet[]) =>
  isAmong(
    ipAllocations.subnet_id,
    rows.map((row) => row.uuid),
  );

async function keepGateway(batch: Batch, { uuid, gateway_ip }: Subnet): Promise<void> {
  const users = holders(
    and(
      sql`subnet_id = ${uuid} and ip_address = ${gateway_ip}`,
      isAmong(table.device_owner, [...ROUTER_INTERFACE_OWNERS, Owner.routerGateway]),
    ),
  );
  const [[user] = []] = await batch.session.db.batch([users]);
  if (user) {
    const message = `Current gateway ip ${gateway_ip} already in use by port ${user.port_id}. Unable to update.`;
    throw fault(409, "GatewayIpInUse", message);
  }
  batch.write(guard(sql`not exists (${users})`));
}

export const subnetPorts = extend(subnetCollection, {
  async afterCreate(batch, items) {
    const rows = items.map(({ row }) => row);
    await addressExistingPorts(batch, rows.filter(isAutoAddressed));
    await serveMetadata(
      batch,
      rows.filter((row) => row.enable_dhcp && row.ip_version === 4),
      true,
    );
  },
  async afterUpdate(batch, { before, row }) {
    if (before.gateway_ip !== null && row.gateway_ip !== before.gateway_ip) await keepGateway(batch, before);
    if (row.enable_dhcp) return serveMetadata(batch, [row], !before.enable_dhcp);
    if (!before.enable_dhcp) return;
    for (const port of (await metadataPorts(batch, [row.network_id])).values()) {
      const held = port.fixed_ips.filter((ip) => ip.subnet_id === row.uuid);
      batch.unchanged(portCollection, [port]);
      if (held.length > 0) rewrite(batch, [port.uuid], release(held));
    }
  },
  // An address that is taken after this read still refers to the subnet, and so fails the batch.
  async beforeDelete(batch, rows) {
    const isLeft = not(isAmong(table.uuid, [...ledgerOf(batch).deleted]));
    const isUser = sql`(${isAmong(table.device_owner, ROUTER_INTERFACE_OWNERS)}
      or ${onSubnets(rows.filter((row) => !isAutoAddressed(row)))} and not ${isAmong(table.device_owner, DISPENSABLE_OWNERS)})`;
    const users = holders(and(onSubnets(rows), isLeft, isUser));
    batch.refuseIf(sql`exists (${users})`, () =>
      fault(
        409,
        "SubnetInUse",
        `Unable to complete operation on subnet ${rows[0]?.uuid}: One or more ports have an IP allocation from this subnet.`,
      ),
    );
    const [found = []] = await batch.session.db.batch([
      sql`${holders(and(onSubnets(rows), isLeft))} and not exists (${users})`,
    ]);
    const ids = found.map((row) => String(row.port_id));
    rewrite(batch, ids, releaseWhere(sql`${onSubnets(rows)} and ${isAmong(ipAllocations.port_id, ids)}`));
  },
});
