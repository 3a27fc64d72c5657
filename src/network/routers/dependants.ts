/** The rules that routers put on ports, networks and flavors. */
import { sql } from "drizzle-orm";
import { sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { flavorCollection } from "../flavors/rules.ts";
import { networkCollection } from "../networks/rules.ts";
import { isRouterInterface, isRouterPort } from "../ports/owners.ts";
import { portCollection } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { EXTERNAL } from "../rbac/store.ts";
import { checkCanJoin, interfaceStatus } from "./interfaces.ts";
import { routerCollection } from "./rules.ts";
import { isReleased, keepDevice, servicePortInUse } from "./service-ports.ts";
import { type Router, routerPorts, routers } from "./store.ts";
import { checkCanLeave, subnetsHeld, wiringOf } from "./wiring.ts";

async function checkOwnRouters({ session }: Batch, ports: Port[]): Promise<void> {
  const claims = ports.filter((port) => isRouterInterface(port.device_owner));
  if (session.isAdmin || claims.length === 0) return;
  const named = await session.db.get(
    routers.all(
      isAmong(
        routers.table.uuid,
        claims.map((port) => port.device_id),
      ),
    ),
  );
  const owners = new Map(named.map((router) => [router.uuid, router.project_id]));
  const foreign = claims.find((port) => (owners.get(port.device_id) ?? port.project_id) !== port.project_id);
  if (!foreign) return;
  throw fault(
    409,
    "DeviceIDNotOwnedByTenant",
    `The following device_id ${foreign.device_id} is not owned by your project or matches another project router.`,
  );
}

const routerOf = ({ session }: Batch, port: Port) =>
  session.db.get(
    routers.one(sql`uuid = (select router_id from ${routerPorts} where port_id = ${port.uuid})`),
  );

async function readdress(batch: Batch, router: Router, before: Port, after: Port): Promise<void> {
  if (after.fixed_ips.length === 0) throw servicePortInUse(before, "Router port must have at least one IP.");
  batch.unchanged(routerCollection, [router]);
  batch.touch(routerCollection, [router.uuid]);
  if (!isRouterInterface(before.device_owner)) return;
  const wiring = await wiringOf(batch.session, router.uuid);
  const [had, has] = [subnetsHeld([before], wiring.subnets), subnetsHeld([after], wiring.subnets)];
  for (const subnet of had) if (!has.includes(subnet)) checkCanLeave(batch, router, subnet);
  checkCanJoin(
    wiring,
    has.filter((subnet) => !had.includes(subnet)),
    has,
  );
}

export const routerPortRules = extend(portCollection, {
  beforeCreate: (batch, items) =>
    checkOwnRouters(
      batch,
      items.map(({ row }) => row),
    ),
  async beforeUpdate(batch, { before, row }) {
    if (!isRouterInterface(before.device_owner)) return;
    const status = await interfaceStatus(batch, row);
    if (row.status !== status && (await routerOf(batch, row))) row.status = status;
  },
  async afterUpdate(batch, { before, row }) {
    const isMoved = row.device_id !== before.device_id || row.device_owner !== before.device_owner;
    const isReaddressed = !sameJson(before.fixed_ips, row.fixed_ips);
    if (isMoved) await checkOwnRouters(batch, [row]);
    if (!isRouterPort(before.device_owner) || !(isMoved || isReaddressed)) return;
    const router = await routerOf(batch, row);
    if (!router) return;
    keepDevice(before, row);
    await readdress(batch, router, before, row);
  },
  beforeDelete(batch, rows) {
    for (const port of rows.filter((row) => isRouterPort(row.device_owner) && !isReleased(row))) {
      batch.refuseIf(sql`exists (select 1 from ${routerPorts} where port_id = ${port.uuid})`, () =>
        servicePortInUse(port),
      );
    }
  },
});

export const gatewayNetworkRules = extend(networkCollection, {
  usedBy: (id, action) =>
    action === EXTERNAL
      ? sql`select router.project_id from ${routerPorts} as own join ${routers.table} as router on router.uuid = own.router_id
          where own.network_id = ${id} and own.gateway is not null`
      : undefined,
});

export const routerFlavorRules = extend(flavorCollection, {
  beforeDelete(batch, rows) {
    for (const { uuid } of rows) {
      batch.refuseIf(sql`exists (select 1 from ${routers.table} where flavor_id = ${uuid})`, () =>
        fault(409, "FlavorInUse", `Flavor ${uuid} is used by some service instance.`),
      );
    }
  },
});
