/**
 * Ports. Another resource makes, changes and deletes its own, addresses included, inside its batch:
 *
 * @example
 * const [port] = await createPorts(batch, [{ network_id, device_owner, fixed_ips: [{ subnet_id }] }]);
 * await updatePort(batch, port, { fixed_ips: [...port.fixed_ips, { subnet_id: another }] });
 * await batch.remove(portCollection, [port]);
 */
import { or, sql } from "drizzle-orm";
import type { JsonObject } from "../../json.ts";
import { type Batch, defineCollection, type Update } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { hold } from "../ipam/store.ts";
import { networkCollection } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { readFamily } from "../subnets/siblings.ts";
import { checkPairsAreEnforced, settlePairs } from "./address-pairs.ts";
import { addressNew, mayChangeAddresses, readdress, releaseAll } from "./addressing.ts";
import { bind, portNotFound, rebind } from "./binding.ts";
import { mergeOptions } from "./dhcp-options.ts";
import { dnsAssignment, settleDnsName } from "./dns.ts";
import { portFilters } from "./filters.ts";
import { asFixedIps } from "./input-schema.ts";
import { settleMacs } from "./macs.ts";
import { isNetworkDevice, Owner } from "./owners.ts";
import { type AskedIp, type Port, ports } from "./store.ts";

const { table } = ports;

function checkOwnerChange({ before, row }: Update<Port>): void {
  if ((row.device_owner === Owner.floatingIp) === (before.device_owner === Owner.floatingIp)) return;
  const reason =
    row.device_owner === Owner.floatingIp
      ? `Updating device_owner to ${row.device_owner} for port ${row.uuid} is not supported`
      : `Updating device_owner for port ${row.uuid} owned by ${before.device_owner} is not supported`;
  throw fault(400, "OVNPortUpdateError", `Bad port request: ${reason}.`);
}

async function changeMac(batch: Batch, { before, row, given }: Update<Port>): Promise<void> {
  // A physical function lent the port its own MAC, and takes it along when it is detached.
  const isDetached = before.device_id !== "" && given.device_id === "" && given.device_owner === "";
  if (before.vnic_type === "direct-physical" && isDetached) row.mac_address = "";
  if (row.mac_address === before.mac_address) return;
  if (isNetworkDevice(row.device_owner)) {
    const message = `Operation mac address update is not supported for device_owner ${row.device_owner} on port ${row.uuid}.`;
    throw fault(409, "UnsupportedPortDeviceOwner", message);
  }
  await settleMacs(batch, [row]);
}

export const portCollection = defineCollection({
  resource: ports,
  member: "port",
  plural: "ports",
  notFound: portNotFound,
  quota: "port",
  firstRevision: 1,
  related: { network: { collection: networkCollection, field: "network_id" } },
  visible: ({ caller: { projectId } }) =>
    or(
      sql`${table.project_id} = ${projectId}`,
      // The first half spares a check of one port the list, which the second needs to find them all.
      sql`(exists (select 1 from ${networks.table} where uuid = ${table.network_id} and project_id = ${projectId})
        and ${table.network_id} in (select uuid from ${networks.table} where project_id = ${projectId}))`,
    ),
  alwaysChecked: [
    "mac_address",
    "fixed_ips",
    "port_security_enabled",
    "allowed_address_pairs",
    "binding:host_id",
    "binding:profile",
  ],
  lock: (port) => port.network_id,
  filters: portFilters,

  async beforeCreate(batch, items) {
    const rows = items.map(({ row }) => row);
    const family = await readFamily(batch, rows);
    for (const { row, given } of items) {
      const network = family.get(row.network_id)?.network;
      // A metadata port is made in the same batch as its network.
      if (!network && row.device_owner !== Owner.metadata)
        throw networkCollection.notFound(row.network_id, batch.session);
      row.port_security_enabled =
        !isNetworkDevice(row.device_owner) &&
        (given.port_security_enabled ?? network?.port_security_enabled ?? true);
      row.extra_dhcp_opts = mergeOptions([], row.extra_dhcp_opts);
      settleDnsName(row, batch.session.settings);
    }
    await settleMacs(batch, rows);
    await settlePairs(batch, rows);
    await addressNew(batch, items, (port) => family.get(port.network_id)?.subnets ?? []);
    rows.forEach(checkPairsAreEnforced);
    await bind(batch, rows);
  },
  afterCreate(batch, items) {
    batch.write(
      ...hold(items.flatMap(({ row }) => row.fixed_ips.map((ip) => ({ ...ip, port_id: row.uuid })))),
    );
  },
  async beforeUpdate(batch, item) {
    const { before, row, given } = item;
    if (given.dns_name !== undefined || given.dns_domain !== undefined)
      settleDnsName(row, batch.session.settings);
    if (given.extra_dhcp_opts)
      row.extra_dhcp_opts = mergeOptions(before.extra_dhcp_opts, given.extra_dhcp_opts);
    await rebind(batch, item);
    await changeMac(batch, item);
    if (mayChangeAddresses(item)) {
      await readdress(batch, item, (await readFamily(batch, [row])).get(row.network_id)?.subnets ?? []);
    }
    if (given.allowed_address_pairs) await settlePairs(batch, [row]);
    checkPairsAreEnforced(row);
    checkOwnerChange(item);
  },
  beforeDelete: releaseAll,
  show({ settings }, items) {
    for (const { row, view } of items) view.dns_assignment = dnsAssignment(row, settings);
  },
});

/** A port's fields, with `fixed_ips` as a user would ask for them. */
export type PortRequest = Partial<Omit<Port, "fixed_ips">> & { fixed_ips?: AskedIp[] } & JsonObject;

const asGiven = ({ fixed_ips, ...rest }: PortRequest) => ({
  ...rest,
  ...(fixed_ips && { fixed_ips: asFixedIps(fixed_ips) }),
});

export const createPorts = (batch: Batch, requests: PortRequest[]): Promise<Port[]> =>
  batch.create(portCollection, requests.map(asGiven));

export const updatePort = (batch: Batch, port: Port, request: PortRequest): Promise<Port> =>
  batch.update(portCollection, port, asGiven(request));
