import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, defineCollection } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { find, findAll } from "../conventions/reading.ts";
import { alreadyAssociated, ipv4Of, steadyPorts, steadyRouters } from "../floating-ips/association.ts";
import { floatingIpCollection } from "../floating-ips/rules.ts";
import { floatingIps } from "../floating-ips/store.ts";
import { portCollection } from "../ports/rules.ts";
import type { FixedIp, Port } from "../ports/store.ts";
import { checkNoCollision, guardRanges, refusal, settleRanges } from "./ranges.ts";
import { type PortForwarding, portForwardings } from "./store.ts";

/** A floating IP shows all of its forwardings, in one value of the database. */
const MOST_FORWARDINGS = 1000;

/** The rows are of one floating IP. */
function checkRoom(batch: Batch, rows: PortForwarding[]): void {
  const held = sql`select count(*) from ${portForwardings.table} where floatingip_id = ${rows[0]?.floatingip_id}`;
  batch.refuseIf(sql`(${held}) > ${MOST_FORWARDINGS - rows.length}`, () =>
    fault(409, "OverQuota", `A floating IP can have at most ${MOST_FORWARDINGS} port forwardings.`),
  );
}

/** It comes first, so that no other refusal tells of a port that the caller cannot see. */
const checkPortsAreSeen = ({ session }: Batch, rows: PortForwarding[]) =>
  findAll(
    session,
    portCollection,
    rows.map((row) => row.internal_port_id),
  );

async function checkPortsHaveNoFloatingIp(batch: Batch, rows: PortForwarding[]): Promise<void> {
  const bound = isAmong(
    floatingIps.table.port_id,
    rows.map((row) => row.internal_port_id),
  );
  const floating = await batch.session.db.get(floatingIps.one(bound));
  batch.write(guard(sql`not exists (select 1 from ${floatingIps.table} where ${bound})`));
  if (!floating) return;
  throw fault(
    409,
    "PortHasBindingFloatingIP",
    `Cannot create port forwarding to floating IP ${floating.floating_ip_address} (${floating.uuid}) with port ${floating.port_id} using fixed IP ${floating.fixed_ip_address}, as that port already has a binding floating IP.`,
  );
}

function targetOn(port: Port, address: string): FixedIp {
  const ips = ipv4Of(port);
  if (ips.length === 0)
    throw refusal(`Requested internal port ${port.uuid} must allocate an IPv4 address at least.`);
  const ip = ips.find((each) => each.ip_address === address);
  if (ip) return ip;
  throw refusal(
    `Requested internal IP address ${address} is not suitable for internal neutron port ${port.uuid}, as its fixed_ips are ${ips.map((each) => each.ip_address).join(", ")}`,
  );
}

/** All the forwardings of a floating IP go through one router. The rows are of one floating IP. */
async function route(batch: Batch, rows: PortForwarding[]): Promise<void> {
  const [first] = rows;
  if (!first) return;
  const floating = await find(batch.session, floatingIpCollection, first.floatingip_id);
  if (floating.port_id !== null)
    throw alreadyAssociated(floating, first.internal_port_id, first.internal_ip_address);
  const portOf = await steadyPorts(
    batch,
    rows.map((row) => row.internal_port_id),
  );
  const paths = rows.map(({ internal_port_id, internal_ip_address }) => {
    const port = portOf(internal_port_id);
    const subnet = targetOn(port, internal_ip_address).subnet_id;
    return { port: port.uuid, network: port.network_id, subnet, external: floating.floating_network_id };
  });
  const routers = await steadyRouters(batch, paths);
  const router = floating.router_id ?? routers[0];
  for (const [at, { port, subnet, external }] of paths.entries()) {
    if (routers[at] === undefined) {
      throw refusal(
        `External network ${external} is not reachable from subnet ${subnet}. Cannot set Port forwarding for port ${port} with Floating IP ${floating.uuid}`,
      );
    }
    if (routers[at] === router) continue;
    throw refusal(
      `The Floating IP ${floating.uuid} had been set on router ${router}, the internal Neutron port ${port} can not reach it`,
    );
  }
  // Not a guard on its revision, by which forwardings that do not collide would overtake each other.
  batch.write(
    sql`update ${floatingIps.table} set router_id = ${router}
      where uuid = ${floating.uuid} and port_id is null and ifnull(router_id, ${router}) = ${router}`,
    guard(sql`changes() = 1`),
  );
}

export const portForwardingCollection = defineCollection({
  resource: portForwardings,
  member: "port_forwarding",
  plural: "port_forwardings",
  lenientMarker: true,
  parent: { collection: floatingIpCollection, field: "floatingip_id", judgedUnseen: true },
  notFound: (id) => fault(404, "PortForwardingNotFound", `Port Forwarding ${id} could not be found.`),
  revisions: false,

  async beforeCreate(batch, items) {
    for (const item of items) settleRanges(item);
    const rows = items.map(({ row }) => row);
    checkRoom(batch, rows);
    await checkPortsAreSeen(batch, rows);
    await checkNoCollision(batch, rows);
    await checkPortsHaveNoFloatingIp(batch, rows);
    await route(batch, rows);
  },
  afterCreate(batch, items) {
    const rows = items.map(({ row }) => row);
    guardRanges(batch, rows);
    batch.touch(
      floatingIpCollection,
      rows.map((row) => row.floatingip_id),
    );
  },
  async beforeUpdate(batch, item) {
    const { before, row } = item;
    settleRanges(item, before);
    if (row.internal_port_id !== before.internal_port_id) await checkPortsAreSeen(batch, [row]);
    await checkNoCollision(batch, [row]);
    if (row.internal_port_id !== before.internal_port_id) await checkPortsHaveNoFloatingIp(batch, [row]);
    else if (row.internal_ip_address === before.internal_ip_address) return;
    await route(batch, [row]);
  },
  afterUpdate(batch, { before, row }) {
    if (row.revision === before.revision) return;
    guardRanges(batch, [row]);
    batch.touch(floatingIpCollection, [row.floatingip_id]);
  },
  afterDelete(batch, rows) {
    const parents = rows.map((row) => row.floatingip_id);
    batch.write(
      sql`update ${floatingIps.table} set router_id = null where ${isAmong(sql`uuid`, parents)}
        and not exists (select 1 from ${portForwardings.table} where floatingip_id = ${floatingIps.table.uuid})`,
    );
    batch.touch(floatingIpCollection, parents);
  },
});
