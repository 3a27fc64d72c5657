/** Gives ports their addresses when they are made and changed, and takes them back. */
import { sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import type { Batch, Creation, Update } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { findAll } from "../conventions/reading.ts";
import type { Wish } from "../ipam/allocator.ts";
import { ledgerOf, reserve } from "../ipam/plan.ts";
import { readReach } from "../ipam/reach.ts";
import { hold, release, releaseWhere } from "../ipam/store.ts";
import { candidateSubnets, compareIps, exhausted, type Reach, wishesOf } from "../ipam/wishes.ts";
import { subnetCollection } from "../subnets/rules.ts";
import type { Subnet } from "../subnets/store.ts";
import type { AskedIp, FixedIp, Port } from "./store.ts";

const byText = (a: FixedIp, b: FixedIp) => (a.ip_address < b.ip_address ? -1 : 1);

/** A subnet that does not exist is a 404. One of another network is refused later, as invalid. */
async function checkSubnetsExist(batch: Batch, asked: AskedIp[], known: Subnet[]): Promise<void> {
  const ids = new Set(asked.flatMap((each) => each.subnet_id ?? []));
  for (const { uuid } of known) ids.delete(uuid);
  if (known.length > 0) await findAll(batch.session, subnetCollection, [...ids]);
}

/** Adds an address for each of its wishes to each port's `fixed_ips`. */
async function grant(batch: Batch, requests: { row: Port; wishes: Wish[] }[]): Promise<void> {
  const claimants = requests.flatMap(({ row, wishes }) => wishes.map(() => row));
  const ips = await reserve(
    batch,
    requests.flatMap(({ wishes }) => wishes),
  );
  for (const [at, row] of claimants.entries()) {
    const ip = ips[at];
    if (!ip) throw exhausted(row);
    row.fixed_ips.push(ip);
  }
  for (const { row } of requests) row.fixed_ips.sort(byText);
}

export async function addressNew(
  batch: Batch,
  items: Creation<Port>[],
  subnetsOf: (port: Port) => Subnet[],
): Promise<void> {
  const known = [...new Set(items.map(({ row }) => subnetsOf(row)))].flat();
  await checkSubnetsExist(
    batch,
    items.flatMap(({ given }) => given.fixed_ips ?? []),
    known,
  );
  const reach = await readReach(
    batch,
    items.map(({ row }) => row),
    known,
  );
  const requests = items.map(({ row, given: { fixed_ips: asked } }) => {
    const candidates = candidateSubnets(row, subnetsOf(row), reach, asked);
    row.fixed_ips = [];
    if (asked?.length === 0) row.ip_allocation = "none";
    else if (candidates === "deferred") row.ip_allocation = "deferred";
    return { row, wishes: candidates === "deferred" ? [] : wishesOf(row, candidates, asked) };
  });
  await grant(batch, requests);
}

/** A port that gets a host must be able to use its addresses there. One that waited for it now gets some. */
function wishesOnHost({ before, row }: Update<Port>, subnets: Subnet[], reach: Reach): Wish[] {
  const isWaiting = before.ip_allocation === "deferred" && !before.host_id && before.fixed_ips.length === 0;
  if (!isWaiting && before.fixed_ips.length === 0) return [];
  const candidates = candidateSubnets(row, subnets, reach);
  if (candidates === "deferred") return [];
  if (isWaiting) return wishesOf(row, candidates);
  if (before.fixed_ips.every((ip) => candidates.some(({ uuid }) => uuid === ip.subnet_id))) return [];
  const message = `Host ${row.host_id} is not connected to a segment where the existing fixed_ips on port ${row.uuid} will function given the routed network topology.`;
  throw fault(409, "HostNotCompatibleWithFixedIps", message);
}

export const mayChangeAddresses = ({ before, row, given }: Update<Port>): boolean =>
  given.fixed_ips !== undefined || row.mac_address !== before.mac_address || row.host_id !== before.host_id;

export async function readdress(batch: Batch, item: Update<Port>, subnets: Subnet[]): Promise<void> {
  const { before, row, given } = item;
  const asked: AskedIp[] = given.fixed_ips ?? before.fixed_ips;
  await checkSubnetsExist(batch, asked, subnets);
  const reach = await readReach(batch, [row], subnets);
  const { kept, added } = compareIps(row, before.fixed_ips, asked, subnets);
  const wishes =
    !given.fixed_ips && row.host_id && row.host_id !== before.host_id
      ? wishesOnHost(item, subnets, reach)
      : [];
  if (given.fixed_ips || added.length > 0) {
    const candidates = candidateSubnets(row, subnets, reach, [...added, ...kept]);
    wishes.push(...wishesOf(row, candidates === "deferred" ? [] : candidates, added, kept));
  }
  const dropped = before.fixed_ips.filter((ip) => !kept.includes(ip));
  ledgerOf(batch).released.push(...dropped);
  row.fixed_ips = [...kept];
  await grant(batch, [{ row, wishes }]);
  const gained = row.fixed_ips.filter((ip) => !kept.includes(ip));
  batch.write(...release(dropped), ...hold(gained.map((ip) => ({ ...ip, port_id: row.uuid }))));
}

export function releaseAll(batch: Batch, rows: Port[]): void {
  const ledger = ledgerOf(batch);
  for (const row of rows) {
    ledger.deleted.add(row.uuid);
    ledger.released.push(...row.fixed_ips);
  }
  batch.write(
    ...releaseWhere(
      isAmong(
        sql`port_id`,
        rows.map((row) => row.uuid),
      ),
    ),
  );
}
