import { sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { type Batch, defineCollection } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { rowsOf } from "../conventions/reading.ts";
import { Owner } from "../ports/owners.ts";
import { createPorts, type PortRequest, portCollection } from "../ports/rules.ts";
import { ports } from "../ports/store.ts";
import { externalSubnets } from "../routers/gateways.ts";
import { releasePorts } from "../routers/service-ports.ts";
import { associate, ipv4Of } from "./association.ts";
import { type FloatingIp, floatingIps } from "./store.ts";

const { table } = floatingIps;

const newPort = ({ uuid, floating_network_id, subnet_id, floating_ip_address }: FloatingIp): PortRequest => ({
  project_id: "",
  network_id: floating_network_id,
  device_id: uuid,
  device_owner: Owner.floatingIp,
  status: "N/A",
  ...((subnet_id || floating_ip_address) && {
    fixed_ips: [
      { ...(subnet_id && { subnet_id }), ...(floating_ip_address && { ip_address: floating_ip_address }) },
    ],
  }),
});

async function takeAddresses(batch: Batch, rows: FloatingIp[]): Promise<void> {
  const networks = rows.map((row) => row.floating_network_id);
  const subnets = await externalSubnets(batch, networks, (id) =>
    badRequest("floatingip", `Network ${id} is not a valid external network`),
  );
  for (const id of new Set(networks)) {
    if (subnets.some((subnet) => subnet.network_id === id && subnet.ip_version === 4)) continue;
    throw badRequest("floatingip", `Network ${id} does not contain any IPv4 subnet`);
  }
  const holders = await createPorts(batch, rows.map(newPort));
  for (const [at, row] of rows.entries()) {
    const port = holders[at];
    const [ip] = port ? ipv4Of(port) : [];
    if (!port || !ip) {
      const message = `Unable to find any IP address on external network ${row.floating_network_id}.`;
      throw fault(400, "ExternalIpAddressExhausted", message);
    }
    row.floating_port_id = port.uuid;
    row.floating_ip_address = ip.ip_address;
  }
}

export const floatingIpCollection = defineCollection({
  resource: floatingIps,
  member: "floatingip",
  plural: "floatingips",
  notFound: (id) => fault(404, "FloatingIPNotFound", `Floating IP ${id} could not be found`),
  quota: "floatingip",
  lock: (item, operation) => (operation === "create" ? item.floating_network_id : undefined),
  derived: () => ({
    status: sql`iif(${table.router_id} is null, 'DOWN', 'ACTIVE')`,
    port_details: sql`select json_object('name', name, 'network_id', network_id, 'mac_address', mac_address,
        'admin_state_up', json(iif(admin_state_up, 'true', 'false')), 'status', status, 'device_id', device_id,
        'device_owner', device_owner)
      from ${ports.table} as fixed where fixed.uuid = ${table.port_id}`,
  }),

  async beforeCreate(batch, items) {
    const rows = items.map(({ row }) => row);
    await takeAddresses(batch, rows);
    await associate(batch, rows);
  },
  async beforeUpdate(batch, { before, given, row }) {
    // As upstream, an empty update disassociates.
    const asked = Object.keys(given).length === 0 ? { port_id: null } : given;
    const { port_id, fixed_ip_address = null, router_id = null } = asked;
    if (port_id === undefined && fixed_ip_address === null && router_id === null) {
      Object.assign(row, { fixed_ip_address: before.fixed_ip_address, router_id: before.router_id });
      return;
    }
    const isRerouted = port_id === undefined && fixed_ip_address === null;
    Object.assign(
      row,
      isRerouted
        ? { fixed_ip_address: before.fixed_ip_address }
        : { port_id: port_id ?? null, fixed_ip_address },
      { router_id },
    );
    await associate(batch, [row]);
    // Its forwardings keep their router.
    if (before.port_id === null && row.port_id === null) row.router_id = before.router_id;
  },
  async afterDelete(batch, rows) {
    const which = isAmong(
      ports.table.uuid,
      rows.map((row) => row.floating_port_id),
    );
    await releasePorts(batch, await batch.session.db.get(rowsOf(batch.session, portCollection, which)));
  },
  show(_, items) {
    for (const { view } of items) delete view.subnet_id;
  },
});
