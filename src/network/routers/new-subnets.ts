/** When an external network gets its first subnet of an IP version, the gateways on it get an address there. */
import { sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { extend } from "../conventions/definition.ts";
import { reserve } from "../ipam/plan.ts";
import { serves } from "../ipam/wishes.ts";
import { give } from "../ports/on-subnets.ts";
import { Owner } from "../ports/owners.ts";
import { portCollection } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { isAutoAddressed } from "../subnets/layout.ts";
import { subnetCollection } from "../subnets/rules.ts";
import { type Subnet, subnetsOn } from "../subnets/store.ts";
import { routerCollection } from "./rules.ts";
import { routerPorts } from "./store.ts";

/** A gateway that already has several addresses was given them on purpose, and is left alone. */
function lacking(port: Port, present: Subnet[], added: Subnet[]): Subnet[] {
  const chosen = port.fixed_ips.flatMap((ip) =>
    present.filter((subnet) => subnet.uuid === ip.subnet_id && !isAutoAddressed(subnet)),
  );
  if (chosen.length > 1) return [];
  return [4, 6]
    .filter((version) => chosen[0]?.ip_version !== version)
    .flatMap(
      (version) =>
        added.find((each) => each.ip_version === version && each.network_id === port.network_id) ?? [],
    );
}

export const gatewaysOnNewSubnets = extend(subnetCollection, {
  async afterCreate(batch, items) {
    const added = items
      .map(({ row }) => row)
      .filter((row) => !isAutoAddressed(row) && row.segment_id === null && serves(row, Owner.routerGateway));
    if (added.length === 0) return;
    const networks = added.map((subnet) => subnet.network_id);
    const [gateways, present] = await batch.session.db.read(
      ports.all(sql`uuid in (select port_id from ${routerPorts}
        where ${isAmong(routerPorts.network_id, networks)} and gateway is not null)`),
      subnetsOn(networks),
    );
    const wanted = gateways.flatMap((port) =>
      lacking(port, present, added).map((subnet) => ({ port, subnet })),
    );
    if (wanted.length === 0) return;
    const ips = await reserve(
      batch,
      wanted.map(({ subnet }) => ({ from: [subnet] })),
    );
    batch.unchanged(
      portCollection,
      wanted.map(({ port }) => port),
    );
    give(
      batch,
      wanted.flatMap(({ port }, at) => (ips[at] ? { ...ips[at], port_id: port.uuid } : [])),
    );
    batch.touch(
      routerCollection,
      wanted.map(({ port }) => port.device_id),
    );
  },
});
