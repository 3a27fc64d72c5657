/** A router's ports on external networks. Every way of changing them ends in `rewire`. */
import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { floatingIps } from "../floating-ips/store.ts";
import { networkCollection } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { Owner } from "../ports/owners.ts";
import { createPorts, updatePort } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { type Subnet, subnetsOn } from "../subnets/store.ts";
import { type GatewayInfo, MOST_GATEWAYS } from "./input-schema.ts";
import { placeRouters } from "./placement.ts";
import { routerCollection } from "./rules.ts";
import { releasePorts } from "./service-ports.ts";
import { attach, type Router, routerPorts } from "./store.ts";
import { checkNexthops, checkNoOverlap, routerInUse, subnetsHeld, type Wiring, wiringOf } from "./wiring.ts";

/** A gateway as it shall be: a port that stays, what is asked of one, or both. */
export type Gateway = { port: Port; info?: GatewayInfo } | { port?: undefined; info: GatewayInfo };

const networkOf = (gateway: Gateway): string => (gateway.port ? gateway.port : gateway.info).network_id;

/** The subnets of the networks, which must be external at the commit too. */
export async function externalSubnets(batch: Batch, ids: string[], notExternal: (id: string) => Error) {
  if (ids.length === 0) return [];
  const found = await batch.reference(networkCollection, ids);
  for (const network of found.values()) if (!network.external) throw notExternal(network.uuid);
  const wanted = [...found.keys()];
  batch.write(
    guard(
      sql`not exists (select 1 from ${networks.table} where ${isAmong(sql`uuid`, wanted)} and not external)`,
    ),
  );
  return batch.session.db.get(subnetsOn(wanted));
}

async function subnetsAskedFor(batch: Batch, infos: GatewayInfo[]): Promise<Subnet[]> {
  const found = await externalSubnets(
    batch,
    infos.map((info) => info.network_id),
    (id) => badRequest("router", `Network ${id} is not an external network`),
  );
  for (const { network_id, external_fixed_ips = [] } of infos) {
    for (const { ip_address } of external_fixed_ips) {
      if (!found.some((subnet) => subnet.network_id === network_id && subnet.gateway_ip === ip_address))
        continue;
      throw badRequest("router", `External IP ${ip_address} is the same as the gateway IP`);
    }
  }
  return found;
}

/** The port belongs to no project, so that the router's owner can neither see nor change it. */
const newPort = (router: Router, { network_id, external_fixed_ips }: GatewayInfo) => ({
  project_id: "",
  network_id,
  device_id: router.uuid,
  device_owner: Owner.routerGateway,
  ...(external_fixed_ips?.length && { fixed_ips: external_fixed_ips }),
});

const attachment = (port: Port, gateway: number) => ({
  port_id: port.uuid,
  router_id: port.device_id,
  network_id: port.network_id,
  gateway,
});

function keepWayOut(batch: Batch, router: Router, network: string): void {
  batch.refuseIf(
    sql`exists (select 1 from ${floatingIps.table} where router_id = ${router.uuid} and floating_network_id = ${network})`,
    () =>
      fault(
        409,
        "RouterExternalGatewayInUseByFloatingIp",
        `Gateway cannot be updated for router ${router.uuid}, since a gateway to external network ${network} is required by one or more floating IPs.`,
      ),
  );
}

async function checkGateways(batch: Batch, router: Router, wiring: Wiring, wanted: Gateway[]): Promise<void> {
  if (wanted.length > MOST_GATEWAYS)
    throw badRequest("router", `A router can have at most ${MOST_GATEWAYS} gateways`);
  const asked = await subnetsAskedFor(
    batch,
    wanted.flatMap(({ info }) => info ?? []),
  );
  const [had, has] = [
    new Set(wiring.gateways.map((port) => port.network_id)),
    new Set(wanted.map(networkOf)),
  ];
  const reached = [
    ...subnetsHeld(wiring.interfaces, wiring.subnets),
    ...wiring.subnets.filter(({ network_id }) => had.has(network_id) && has.has(network_id)),
  ];
  for (const network of [...has].filter((id) => !had.has(id))) {
    const added = asked.filter((subnet) => subnet.network_id === network);
    checkNoOverlap(reached, added);
    reached.push(...added);
  }
  checkNexthops(router.routes, reached, wiring.interfaces);
  for (const network of had) if (!has.has(network)) keepWayOut(batch, router, network);
}

/** Gives the router exactly these gateways, in this order. The caller bumps it. */
export async function rewire(batch: Batch, router: Router, wiring: Wiring, wanted: Gateway[]): Promise<void> {
  await checkGateways(batch, router, wiring, wanted);
  batch.write(sql`delete from ${routerPorts} where router_id = ${router.uuid} and gateway is not null`);
  await releasePorts(
    batch,
    wiring.gateways.filter((port) => !wanted.some((each) => each.port === port)),
  );
  for (const { port, info } of wanted) {
    if (!port || !info?.external_fixed_ips?.length) continue;
    await updatePort(batch, port, { fixed_ips: info.external_fixed_ips });
  }
  const created = await createPorts(
    batch,
    wanted.flatMap((gateway) => (gateway.port ? [] : newPort(router, gateway.info))),
  );
  batch.write(attach(wanted.flatMap(({ port }) => port ?? created.splice(0, 1)).map(attachment)));
  const outside = wanted.map(networkOf);
  if (
    !sameJson(
      outside,
      wiring.gateways.map((port) => port.network_id),
    )
  )
    await placeRouters(batch, [{ router, networks: outside }]);
}

/** SNAT and QoS are the router's, not one gateway's. As upstream, naming a first gateway turns SNAT on again. */
export function settingsFor(router: Router, first: GatewayInfo | null | undefined, remaining: number) {
  if (remaining === 0) return { enable_snat: true, qos_policy_id: null };
  if (!first) return {};
  const { enable_snat = true, qos_policy_id = router.qos_policy_id } = first;
  return { enable_snat, qos_policy_id };
}

export const firstGateway = extend(routerCollection, {
  beforeCreate(_, items) {
    for (const { row } of items) Object.assign(row, settingsFor(row, row.external_gateway_info, 1));
  },
  async afterCreate(batch, items) {
    const wanted = items.flatMap(({ row }) =>
      row.external_gateway_info ? { row, info: row.external_gateway_info } : [],
    );
    if (wanted.length === 0) return;
    await subnetsAskedFor(
      batch,
      wanted.map(({ info }) => info),
    );
    const ports = await createPorts(
      batch,
      wanted.map(({ row, info }) => newPort(row, info)),
    );
    batch.write(attach(ports.map((port) => attachment(port, 0))));
    await placeRouters(
      batch,
      wanted.map(({ row, info }) => ({ router: row, networks: [info.network_id] })),
    );
  },
  async beforeUpdate(batch, { given: { external_gateway_info: info }, row }) {
    if (info === undefined) return;
    const wiring = await wiringOf(batch.session, row.uuid);
    const [port, ...others] = wiring.gateways;
    const wanted: Gateway[] = others.map((other) => ({ port: other }));
    if (info) wanted.unshift(port?.network_id === info.network_id ? { port, info } : { info });
    await rewire(batch, row, wiring, wanted);
    Object.assign(row, settingsFor(row, info, wanted.length));
  },
  async beforeDelete(batch, rows) {
    for (const router of rows) {
      const wiring = await wiringOf(batch.session, router.uuid);
      if (wiring.interfaces.length > 0) throw routerInUse(router.uuid, wiring.interfaces);
      await rewire(batch, { ...router, routes: [] }, wiring, []);
    }
  },
});
