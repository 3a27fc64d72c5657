/** What must hold among the subnets of one network. Every change to them bumps the network, which guards it. */
import { isAmong } from "../../resources/page.ts";
import { cidrOf } from "../addresses/cidr.ts";
import { firstOverlap } from "../addresses/ranges.ts";
import type { Batch } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { networkCollection } from "../networks/rules.ts";
import { type Network, networks } from "../networks/store.ts";
import { Owner } from "../ports/owners.ts";
import { segmentCollection } from "../segments/rules.ts";
import { type Segment, segments } from "../segments/store.ts";
import { mixedScopes, subnetPoolCollection } from "../subnetpools/rules.ts";
import { subnetPools } from "../subnetpools/store.ts";
import { type Subnet, subnetsOn } from "./store.ts";

const LEAST_MTU = { 4: 68, 6: 1280 };

/** The networks of the rows and all their subnets, as they must still be at the commit. */
export async function readFamily(batch: Batch, rows: { network_id: string }[]) {
  const ids = [...new Set(rows.map((row) => row.network_id))];
  const [parents, all] = await batch.session.db.read(
    networks.all(isAmong(networks.table.uuid, ids)),
    subnetsOn(ids),
  );
  batch.unchanged(networkCollection, parents);
  const byNetwork = new Map(parents.map((network) => [network.uuid, { network, subnets: [] as Subnet[] }]));
  for (const subnet of all) byNetwork.get(subnet.network_id)?.subnets.push(subnet);
  return byNetwork;
}

export function checkMtu(network: Network, { ip_version }: Subnet): void {
  if (network.mtu >= LEAST_MTU[ip_version]) return;
  const message = `MTU of ${network.uuid} is not valid, subnet requires a minimum of ${LEAST_MTU[ip_version]}`;
  throw fault(409, "NetworkMTUSubnetConflict", message);
}

const notAllOnSegments = ({ network_id }: Subnet) =>
  fault(
    400,
    "SubnetsNotAllAssociatedWithSegments",
    `All of the subnets on network '${network_id}' must either all be associated with segments or all not associated with any segment.`,
  );

/** A subnet for routed traffic spans the segments. */
const isLocal = (subnet: Subnet) => !subnet.service_types.includes(Owner.routed);

function checkSegment(row: Subnet, segment: Segment | undefined): void {
  if (!segment || segment.network_id === row.network_id) return;
  const message = `The subnet's network id, '${row.network_id}', doesn't match the network_id of segment '${segment.uuid}'`;
  throw fault(400, "NetworkIdsDontMatch", message);
}

/** The list ends with the new ones, which the message names. */
function checkOverlap(subnets: Subnet[]): void {
  const cidrs = subnets.map((subnet, at) => ({ ...cidrOf(subnet.cidr), at }));
  for (const version of [4, 6]) {
    const pair = firstOverlap(cidrs.filter((cidr) => cidr.version === version));
    const row = pair && subnets[Math.max(pair[0].at, pair[1].at)];
    if (!row) continue;
    throw invalidInput(
      `Requested subnet with cidr: ${row.cidr} for network: ${row.network_id} overlaps with another subnet`,
    );
  }
}

function checkPool(row: Subnet, siblings: Subnet[], scopes: Map<string | null, string | null>): void {
  const other = siblings.find(
    (each) => each.ip_version === row.ip_version && each.subnetpool_id !== row.subnetpool_id,
  );
  if (!other) return;
  const scope = scopes.get(other.subnetpool_id);
  if (!scope || row.subnetpool_id === null) {
    const message = "Subnets hosted on the same network must be allocated from the same subnet pool.";
    throw fault(400, "NetworkSubnetPoolAffinityError", message);
  }
  if (scope !== scopes.get(row.subnetpool_id)) throw mixedScopes();
}

async function scopesOf(batch: Batch, all: Subnet[]): Promise<Map<string | null, string | null>> {
  const ids = [...new Set(all.flatMap((subnet) => subnet.subnetpool_id ?? []))];
  if (ids.length === 0) return new Map();
  const pools = await batch.session.db.get(subnetPools.all(isAmong(subnetPools.table.uuid, ids)));
  batch.unchanged(subnetPoolCollection, pools);
  return new Map(pools.map((pool) => [pool.uuid, pool.address_scope_id]));
}

/** Checks new subnets against their networks, and gives all that each network will then have. */
export async function join(batch: Batch, rows: Subnet[]): Promise<Subnet[][]> {
  const family = await readFamily(batch, rows);
  const scopes = await scopesOf(batch, [...rows, ...[...family.values()].flatMap((each) => each.subnets)]);
  const named = await batch.reference(
    segmentCollection,
    rows.flatMap((row) => row.segment_id ?? []),
  );
  for (const row of rows) {
    const parent = family.get(row.network_id);
    if (!parent) throw networkCollection.notFound(row.network_id, batch.session);
    checkMtu(parent.network, row);
    checkPool(row, parent.subnets, scopes);
    parent.subnets.push(row);
    const kinds = new Set(parent.subnets.filter(isLocal).map((subnet) => subnet.segment_id === null));
    if (kinds.size > 1) throw notAllOnSegments(row);
    checkSegment(row, named.get(row.segment_id ?? ""));
  }
  const groups = [...family.values()].map((each) => each.subnets);
  for (const group of groups) checkOverlap(group);
  return groups;
}

/** Only the one subnet of a network with one segment can be put on it afterwards. */
export async function checkMove(
  batch: Batch,
  before: Subnet,
  row: Subnet,
  siblings: Subnet[],
): Promise<void> {
  if (siblings.filter(isLocal).length > 1) throw notAllOnSegments(row);
  if (before.segment_id !== null || row.segment_id === null) {
    const message =
      "A subnet that is already associated with a segment cannot have its segment association changed.";
    throw fault(400, "SubnetSegmentAssociationChangeNotAllowed", message);
  }
  const own = await batch.session.db.get(segments.all(isAmong(segments.table.network_id, [row.network_id])));
  if (own.length > 1) {
    const message = `The network '${row.network_id}' has multiple segments, it is only possible to associate an existing subnet with a segment on networks with a single segment.`;
    throw fault(400, "NoUpdateSubnetWhenMultipleSegmentsOnNetwork", message);
  }
  checkSegment(row, (await batch.reference(segmentCollection, [row.segment_id])).get(row.segment_id));
}
