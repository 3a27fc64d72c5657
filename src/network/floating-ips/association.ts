/** Which fixed address a floating IP stands for, and which router translates between the two. */
import type { Batch } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { findAll } from "../conventions/reading.ts";
import { Owner } from "../ports/owners.ts";
import { portCollection } from "../ports/rules.ts";
import type { FixedIp, Port } from "../ports/store.ts";
import { routerCollection } from "../routers/rules.ts";
import { type Path, routersAlong } from "../routers/store.ts";
import type { FloatingIp } from "./store.ts";

const refusal = (reason: string) => badRequest("floatingip", reason);

export const ipv4Of = (port: Port): FixedIp[] => port.fixed_ips.filter((ip) => !ip.ip_address.includes(":"));

/** Gives each id's port, whose addresses cannot change before the commit. */
export async function steadyPorts(batch: Batch, ids: string[]): Promise<(id: string) => Port> {
  const found = await findAll(batch.session, portCollection, ids);
  batch.unchanged(portCollection, [...found.values()]);
  return (id) => {
    const port = found.get(id);
    if (!port) throw portCollection.notFound(id, batch.session);
    return port;
  };
}

/** For each path the id of its router, if it has one, which cannot lose a port before the commit. */
export async function steadyRouters(batch: Batch, paths: Path[]): Promise<(string | undefined)[]> {
  if (paths.length === 0) return [];
  const links = await batch.session.db.get(routersAlong(paths));
  batch.unchanged(
    routerCollection,
    links.flatMap((link) => link ?? []),
  );
  return links.map((link) => link?.uuid);
}

export const alreadyAssociated = (floating: FloatingIp, port: string | null, address: string | null) =>
  fault(
    409,
    "FloatingIPPortAlreadyAssociated",
    `Cannot associate floating IP ${floating.floating_ip_address} (${floating.uuid}) with port ${port} using fixed IP ${address}, as that fixed IP already has a floating IP on external network ${floating.floating_network_id}.`,
  );

function fixedIpFor(
  { session }: Batch,
  { project_id, fixed_ip_address: asked }: FloatingIp,
  port: Port,
): FixedIp {
  if (port.project_id !== project_id && !session.isAdmin) {
    throw refusal(
      `Cannot process floating IP association with Port ${port.uuid}, since that port is owned by a different project`,
    );
  }
  if (port.device_owner === Owner.dhcp)
    throw refusal(`Port ${port.uuid} is unable to be assigned a floating IP`);
  if (asked?.includes(":")) {
    throw refusal(`Cannot process floating IP association with ${asked}, since that is not an IPv4 address`);
  }
  const [ip, another] = ipv4Of(port).filter((each) => asked === null || each.ip_address === asked);
  if (!ip && asked) throw refusal(`Port ${port.uuid} does not have fixed ip ${asked}`);
  if (!ip) throw refusal(`Cannot add floating IP to port ${port.uuid} that has no fixed IPv4 addresses`);
  if (!another) return ip;
  throw refusal(
    `Port ${port.uuid} has multiple fixed IPv4 addresses.  Must provide a specific IPv4 address when assigning a floating IP`,
  );
}

/** A router that is named may reach the port through other routers, so it only needs the gateway. */
async function checkNamedRouters(batch: Batch, rows: FloatingIp[]): Promise<void> {
  const named = await findAll(
    batch.session,
    routerCollection,
    rows.flatMap((row) => row.router_id ?? []),
  );
  batch.unchanged(routerCollection, [...named.values()]);
  for (const { router_id, floating_network_id: network } of rows) {
    const gateways = router_id === null ? undefined : named.get(router_id)?.external_gateways;
    if (!gateways || gateways.some((gateway) => gateway.network_id === network)) continue;
    throw fault(409, "Conflict", `Router ${router_id} has no external gateway on network ${network}`);
  }
}

/** Checks the port, address and router that each row asks for, and fills in those that it leaves open. */
export async function associate(batch: Batch, rows: FloatingIp[]): Promise<void> {
  for (const row of rows.filter(({ port_id }) => port_id === null)) {
    const stray = (["fixed_ip_address", "router_id"] as const).find((name) => row[name] !== null);
    if (stray) throw refusal(`${stray} cannot be specified without a port_id`);
  }
  const portOf = await steadyPorts(
    batch,
    rows.flatMap((row) => row.port_id ?? []),
  );
  const wanted = rows.flatMap((row) => {
    if (row.port_id === null) return [];
    const port = portOf(row.port_id);
    const { subnet_id: subnet, ip_address } = fixedIpFor(batch, row, port);
    row.fixed_ip_address = ip_address;
    return { row, path: { network: port.network_id, subnet, external: row.floating_network_id } };
  });
  await checkNamedRouters(batch, rows);

  const open = wanted.filter(({ row }) => row.router_id === null);
  const routers = await steadyRouters(
    batch,
    open.map(({ path }) => path),
  );
  for (const [at, { row, path }] of open.entries()) {
    row.router_id = routers[at] ?? null;
    if (row.router_id !== null) continue;
    throw fault(
      404,
      "ExternalGatewayForFloatingIPNotFound",
      `External network ${path.external} is not reachable from subnet ${path.subnet}.  Therefore, cannot associate Port ${row.port_id} with a Floating IP.`,
    );
  }
  const [only, more] = wanted.map(({ row }) => row);
  if (!only) return;
  batch.onDuplicate("floating_ips.port_id", () =>
    more
      ? fault(
          409,
          "FloatingIPPortAlreadyAssociated",
          "One of the fixed IPs would have two floating IPs on one network.",
        )
      : alreadyAssociated(only, only.port_id, only.fixed_ip_address),
  );
}
