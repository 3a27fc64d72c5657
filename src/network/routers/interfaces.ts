/** Joins a router to subnets, and parts it from them. */
import { sql } from "drizzle-orm";
import { isJsonObject } from "../../json.ts";
import { ipOf } from "../addresses/ip.ts";
import { holds } from "../addresses/ranges.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { find, findAll } from "../conventions/reading.ts";
import { isUuid, quoted } from "../conventions/scalars.ts";
import { currentAttachment } from "../ovn/store.ts";
import { Owner } from "../ports/owners.ts";
import { portCollection } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { rbacPolicies, SHARED } from "../rbac/store.ts";
import { poolRanges } from "../subnets/layout.ts";
import { subnetCollection } from "../subnets/rules.ts";
import type { Subnet } from "../subnets/store.ts";
import { routerCollection } from "./rules.ts";
import { releasePorts } from "./service-ports.ts";
import { attach, type Router, routerPorts } from "./store.ts";
import {
  checkCanLeave,
  checkNoOverlap,
  subnetsHeld,
  subnetsReached,
  type Wiring,
  wiringOf,
} from "./wiring.ts";

const refusal = (reason: string) => badRequest("router", reason);

function namedIn(
  body: unknown,
): { port: string; subnet: string | undefined } | { port?: undefined; subnet: string } {
  const [port, subnet] = ["port_id", "subnet_id"].map((key) => {
    const id = isJsonObject(body) ? body[key] : undefined;
    if (id === undefined || (typeof id === "string" && isUuid(id))) return id;
    throw refusal(`${quoted(id)} is not a valid UUID`);
  });
  if (port !== undefined) return { port, subnet };
  if (subnet !== undefined) return { subnet };
  throw refusal("Either subnet_id or port_id must be specified");
}

/** Whether a port with addresses on `held` may bring the router these subnets. */
export function checkCanJoin(wiring: Wiring, joining: Subnet[], held = joining): void {
  for (const { uuid, ipv6_ra_mode, ipv6_address_mode } of joining) {
    if (ipv6_ra_mode !== null || ipv6_address_mode === null) continue;
    throw refusal(
      `IPv6 subnet ${uuid} configured to receive RAs from an external router cannot be added to Neutron Router.`,
    );
  }
  checkNoOverlap(subnetsReached(wiring), joining);
  if (held.filter((subnet) => subnet.ip_version === 4).length > 1) {
    throw refusal("Cannot have multiple IPv4 subnets on router port");
  }
}

function announce(batch: Batch, event: "create" | "delete", router: Router, port: Port, subnets: Subnet[]) {
  const subnet_ids = subnets.map((subnet) => subnet.uuid);
  const { uuid: port_id, project_id, network_id } = port;
  const subnet_id = subnet_ids.at(event === "create" ? -1 : 0) ?? null;
  const answer = { id: router.uuid, project_id, port_id, network_id, subnet_id, subnet_ids };
  batch.touch(routerCollection, [router.uuid]);
  batch.log({
    type: `router.interface.${event}`,
    resourceId: router.uuid,
    relatedId: answer.port_id,
    projects: [router.project_id],
    payload: { router_interface: answer },
  });
  return answer;
}

/** An attached OVN says when an interface is up. Without one it is, like its router, up once it is recorded. */
export async function interfaceStatus(
  { session }: Batch,
  { status, admin_state_up }: Pick<Port, "status" | "admin_state_up">,
): Promise<Port["status"]> {
  if ((await session.db.get(currentAttachment()))?.database) return status;
  return admin_state_up ? "ACTIVE" : "DOWN";
}

const attachInterface = (router: Router, port: Port) =>
  attach([{ port_id: port.uuid, router_id: router.uuid, network_id: port.network_id, gateway: null }]);

/** Sharing a network with everyone does not let everyone take its gateway address. */
function checkMayTakeGateway(batch: Batch, subnet: Subnet): void {
  const { isAdmin, caller } = batch.session;
  if (isAdmin || subnet.project_id === caller.projectId) return;
  batch.refuseIf(
    sql`not exists (select 1 from ${rbacPolicies.table}
      where object_id = ${subnet.network_id} and action = ${SHARED} and target_project = ${caller.projectId})`,
    () =>
      refusal(
        `Cannot add interface to router because subnet ${subnet.uuid} is not owned by project making the request`,
      ),
  );
}

export async function addSubnet(batch: Batch, router: Router, id: string) {
  const subnet = await find(batch.session, subnetCollection, id);
  if (subnet.gateway_ip === null) throw refusal("Subnet for router interface must have a gateway IP");
  batch.unchanged(subnetCollection, [subnet]);
  checkMayTakeGateway(batch, subnet);
  const wiring = await wiringOf(batch.session, router.uuid);
  checkCanJoin(wiring, [subnet]);

  const ip = { subnet_id: subnet.uuid, ip_address: subnet.gateway_ip };
  const hasIpv6 = (port: Port) => port.fixed_ips.some((held) => held.ip_address.includes(":"));
  // A network's IPv6 subnets share one port, from which their router advertisements go out.
  const shared = wiring.interfaces.find((port) => port.network_id === subnet.network_id && hasIpv6(port));
  if (subnet.ip_version === 6 && shared) {
    await batch.update(portCollection, shared, { fixed_ips: [...shared.fixed_ips, ip] });
    return announce(batch, "create", router, shared, [subnet]);
  }
  const { project_id, uuid: device_id } = router;
  const [port] = await batch.create(portCollection, [
    {
      project_id,
      network_id: subnet.network_id,
      fixed_ips: [ip],
      device_id,
      device_owner: Owner.routerInterface,
      status: await interfaceStatus(batch, { status: "DOWN", admin_state_up: true }),
    },
  ]);
  if (!port) throw new Error("The interface's port was not planned");
  batch.write(attachInterface(router, port));
  return announce(batch, "create", router, port, [subnet]);
}

function checkWithinPools({ session }: Batch, port: Port, subnets: Subnet[]): void {
  if (session.isAdmin) return;
  for (const subnet of subnets.filter((each) => each.project_id !== session.caller.projectId)) {
    const pools = poolRanges(subnet.allocation_pools);
    const held = port.fixed_ips.filter((ip) => ip.subnet_id === subnet.uuid);
    if (held.every((ip) => pools.some((pool) => holds(pool, ipOf(ip.ip_address).value)))) continue;
    throw refusal(
      `Cannot add interface to router because specified port ${port.uuid} has an IP address out of the allocation pool of subnet ${subnet.uuid}, which is not owned by the project making the request`,
    );
  }
}

async function addPort(batch: Batch, router: Router, id: string) {
  const port = await find(batch.session, portCollection, id);
  if (port.device_id !== "") {
    throw fault(
      409,
      "PortInUse",
      `Unable to complete operation on port ${id} for network ${port.network_id}. Port already has an attached device ${port.device_id}.`,
    );
  }
  if (port.fixed_ips.length === 0) throw refusal("Router port must have at least one fixed IP");
  const found = await findAll(
    batch.session,
    subnetCollection,
    port.fixed_ips.map((ip) => ip.subnet_id),
  );
  const subnets = [...found.values()];
  batch.unchanged(subnetCollection, subnets);
  checkCanJoin(await wiringOf(batch.session, router.uuid), subnets);
  checkWithinPools(batch, port, subnets);
  await batch.update(portCollection, port, {
    device_id: router.uuid,
    device_owner: Owner.routerInterface,
    status: await interfaceStatus(batch, port),
  });
  batch.write(attachInterface(router, port));
  return announce(batch, "create", router, port, subnets);
}

async function detach(batch: Batch, router: Router, port: Port, subnets: Subnet[]) {
  for (const subnet of subnets) checkCanLeave(batch, router, subnet);
  batch.write(sql`delete from ${routerPorts} where port_id = ${port.uuid}`);
  await releasePorts(batch, [port]);
  return announce(batch, "delete", router, port, subnets);
}

async function removePort(batch: Batch, router: Router, id: string, subnet: string | undefined) {
  const wiring = await wiringOf(batch.session, router.uuid);
  const port = wiring.interfaces.find(({ uuid }) => uuid === id);
  if (!port) {
    throw fault(
      404,
      "RouterInterfaceNotFound",
      `Router ${router.uuid} does not have an interface with id ${id}`,
    );
  }
  if (subnet !== undefined && !port.fixed_ips.some((ip) => ip.subnet_id === subnet)) {
    throw fault(
      400,
      "SubnetMismatchForPort",
      `Subnet on port ${id} does not match the requested subnet ${subnet}.`,
    );
  }
  return detach(batch, router, port, subnetsHeld([port], wiring.subnets));
}

export async function removeSubnet(batch: Batch, router: Router, id: string) {
  const subnet = await find(batch.session, subnetCollection, id);
  const { interfaces } = await wiringOf(batch.session, router.uuid);
  const port = interfaces.find(({ fixed_ips }) => fixed_ips.some((ip) => ip.subnet_id === id));
  if (!port) {
    throw fault(
      404,
      "RouterInterfaceNotFoundForSubnet",
      `Router ${router.uuid} has no interface on subnet ${id}`,
    );
  }
  const left = port.fixed_ips.filter((ip) => ip.subnet_id !== id);
  if (left.length === 0) return detach(batch, router, port, [subnet]);
  await batch.update(portCollection, port, { fixed_ips: left });
  return announce(batch, "delete", router, port, [subnet]);
}

export const routerInterfaces = extend(routerCollection, {
  actions: {
    add_router_interface: {
      async plan(batch, router, body) {
        const named = namedIn(body);
        if (named.port === undefined) return addSubnet(batch, router, named.subnet);
        if (named.subnet !== undefined) throw refusal("Cannot specify both subnet-id and port-id");
        return addPort(batch, router, named.port);
      },
    },
    remove_router_interface: {
      async plan(batch, router, body) {
        const named = namedIn(body);
        if (named.port === undefined) return removeSubnet(batch, router, named.subnet);
        return removePort(batch, router, named.port, named.subnet);
      },
    },
  },
});
