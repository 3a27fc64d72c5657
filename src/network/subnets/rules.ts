import { or, sql } from "drizzle-orm";
import { sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { cidrOf } from "../addresses/cidr.ts";
import { type Batch, type Collection, defineCollection, type Update } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { toBoolean } from "../conventions/scalars.ts";
import { networkCollection } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { isAmongGranted, isGranted, SHARED } from "../rbac/store.ts";
import { toNetwork } from "./input-schema.ts";
import { checkDhcpCanServe, checkGateway, checkOptions, checkPools, checkVersion } from "./layout.ts";
import { withPeerRoutes } from "./peers.ts";
import { place } from "./placement.ts";
import { checkMove, join, readFamily } from "./siblings.ts";
import { type HostRoute, type Subnet, subnets } from "./store.ts";

const { table } = subnets;

/** All who take from a default pool take turns under this name. */
const DEFAULT_POOL_LOCK = "default subnet pool";

const networkIds = (rows: Subnet[]) => rows.map((row) => row.network_id);

/** Rewrites the routes of stored subnets whose peers have come or gone. */
function reroute(batch: Batch, routed: [Subnet, HostRoute[]][]): void {
  const changed = routed.filter(([subnet, routes]) => !sameJson(subnet.host_routes, routes));
  if (changed.length === 0) return;
  for (const [subnet, host_routes] of changed) checkOptions({ ...subnet, host_routes }, subnet.uuid);
  const rows = JSON.stringify(changed.map(([subnet, routes]) => [subnet.uuid, routes]));
  batch.write(sql`update ${table} set host_routes = routed.value ->> 1
    from json_each(${rows}) as routed where uuid = routed.value ->> 0`);
  batch.touch(
    subnetCollection,
    changed.map(([subnet]) => subnet.uuid),
  );
}

function checkChange({ before, row, given }: Update<Subnet>): void {
  const cidr = cidrOf(row.cidr);
  if (row.enable_dhcp && !before.enable_dhcp) checkDhcpCanServe(cidr);
  if (given.gateway_ip) {
    checkVersion(row.ip_version, "gateway_ip", given.gateway_ip);
    checkGateway(cidr, given.gateway_ip);
  }
  checkOptions(row, row.uuid);
  if (!row.enable_dhcp && (row.ipv6_ra_mode || row.ipv6_address_mode)) {
    throw invalidInput("Cannot disable enable_dhcp with ipv6 attributes set");
  }
  if (given.allocation_pools || row.gateway_ip !== before.gateway_ip)
    checkPools(cidr, row.allocation_pools, row.gateway_ip);
}

export const subnetCollection: Collection<Subnet> = defineCollection({
  resource: subnets,
  member: "subnet",
  plural: "subnets",
  lenientMarker: true,
  notFound: (id) => fault(404, "SubnetNotFound", `Subnet ${id} could not be found.`),
  quota: "subnet",
  related: { network: { collection: networkCollection, field: "network_id", judgedUnseen: true } },
  visible: ({ caller: { projectId } }) =>
    or(
      sql`${table.project_id} = ${projectId}`,
      sql`${table.network_id} in (select uuid from ${networks.table} where project_id = ${projectId})`,
      isAmongGranted(table.network_id, projectId),
    ),
  lock: (subnet, operation) =>
    (operation === "create" &&
      (subnet.subnetpool_id ?? (subnet.use_default_subnetpool && DEFAULT_POOL_LOCK))) ||
    subnet.network_id,
  derived: () => ({ external: sql`select external from ${networks.table} where uuid = ${table.network_id}` }),
  filters: {
    cidr: (values) => isAmong(table.cidr, values.map(toNetwork)),
    shared: (values, { caller }) =>
      or(
        ...[...new Set(values.map(toBoolean))].map(
          (wanted) => sql`${isGranted(table.network_id, caller.projectId, SHARED)} = ${Number(wanted)}`,
        ),
      ),
  },

  async beforeCreate(batch, items) {
    const rows = items.map(({ row }) => row);
    await place(batch, items);
    const routed = (await join(batch, rows)).flatMap((group) =>
      group.map((subnet): [Subnet, HostRoute[]] => [subnet, withPeerRoutes(subnet, group)]),
    );
    const added = new Set(rows);
    for (const [subnet, routes] of routed.filter(([each]) => added.has(each))) {
      subnet.host_routes = routes;
      checkOptions(subnet, "new subnet");
    }
    reroute(batch, routed);
    batch.touch(networkCollection, networkIds(rows));
  },
  async beforeUpdate(batch, item) {
    const { before, row } = item;
    if (row.segment_id !== null || before.segment_id !== null) {
      const siblings = (await readFamily(batch, [row])).get(row.network_id)?.subnets ?? [];
      if (row.segment_id !== before.segment_id) await checkMove(batch, before, row, siblings);
      const others = siblings.filter((other) => other.uuid !== row.uuid);
      const hasMoved = before.gateway_ip !== null && before.gateway_ip !== row.gateway_ip;
      row.host_routes = withPeerRoutes(row, others, hasMoved ? { nexthop: String(before.gateway_ip) } : {});
    }
    checkChange(item);
    if (subnets.changed(before, row).length > 0) batch.touch(networkCollection, [row.network_id]);
  },
  async beforeDelete(batch, rows) {
    batch.touch(networkCollection, networkIds(rows));
    const routed = rows.filter((row) => row.segment_id !== null);
    if (routed.length === 0) return;
    const gone = new Set(rows.map((row) => row.uuid));
    const left = [...(await readFamily(batch, routed)).values()].flatMap(({ subnets: all }) => {
      const group = all.filter((subnet) => !gone.has(subnet.uuid));
      const destinations = all.filter((subnet) => gone.has(subnet.uuid)).map((subnet) => subnet.cidr);
      return group.map((subnet): [Subnet, HostRoute[]] => [
        subnet,
        withPeerRoutes(subnet, group, { destinations }),
      ]);
    });
    reroute(batch, left);
  },
  show(_, items) {
    for (const { view } of items) {
      delete view.prefixlen;
      delete view.use_default_subnetpool;
    }
  },
});
