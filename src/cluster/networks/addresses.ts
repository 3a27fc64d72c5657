/** The address pool of a network. */
import { eq, sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { cidrHolds, cidrOf, formatIp, parseIp } from "../../network/interface.ts";
import { isAmong } from "../../resources/page.ts";
import { refused, wrongState } from "../conventions/errors.ts";
import type { Group } from "../groups/store.ts";
import { claims, instances } from "../instances/store.ts";
import { type Network, networks } from "./store.ts";

/** The addresses that NICs hold. */
export const addressesInUse = ({ uuid }: Pick<Network, "uuid">): Query<string[]> => ({
  statement: sql`select value from ${claims} where ${eq(claims.pool, `ip/${uuid}`)}`,
  decode: (rows) => rows.map((row) => String(row.value)),
});

/** Up to this many addresses in use, a network gives out its lowest free one. Beyond, it draws one. */
const MOST_IN_ORDER = 256;
const DRAWS = 32;

/** Those of the addresses that NICs hold, and the first `more` of all that they hold. */
const heldAmong = ({ uuid }: Network, addresses: string[], more = 0): Query<Set<string>> => ({
  statement: sql`select value from ${claims} where pool = ${`ip/${uuid}`} and ${isAmong(claims.value, addresses)}
    union all select value from (select value from ${claims} where pool = ${`ip/${uuid}`} limit ${more})`,
  decode: (rows) => new Set(rows.map((row) => String(row.value))),
});

export const instancesOn = ({ uuid }: Network) =>
  instances.all(sql`exists (select 1 from json_each(nics) where value ->> 'network' = ${uuid})`);

export function holdsAddress(cidr: string, address: string): boolean {
  const ip = parseIp(address);
  return ip !== undefined && cidrHolds(cidrOf(cidr), ip);
}

export const sizeOf = ({ network }: Network) => 2 ** (32 - cidrOf(network).prefixLength);

/** A character for each address: `mark` for those that are given, and `blank` for the others. */
export function addressMap(pool: Network, addresses: Iterable<string>, blank: string, mark: string): string {
  const { first } = cidrOf(pool.network);
  const map = new Array(sizeOf(pool)).fill(blank);
  for (const address of addresses) map[Number(cidrOf(address).first - first)] = mark;
  return map.join("");
}

function firstFree({ network }: Network, taken: Set<string>): string | undefined {
  const { first, last } = cidrOf(network);
  for (let value = first; value <= last; value++) {
    const address = formatIp({ version: 4, value });
    if (!taken.has(address)) return address;
  }
  return undefined;
}

async function findFree({ db }: Context, network: Network, alsoTaken: string[]): Promise<string | undefined> {
  const { first } = cidrOf(network.network);
  const drawn = Array.from({ length: DRAWS }, () =>
    formatIp({ version: 4, value: first + BigInt(Math.floor(Math.random() * sizeOf(network))) }),
  );
  const held = await db.get(heldAmong(network, drawn, MOST_IN_ORDER + 1));
  const taken = new Set([...held, ...alsoTaken, ...network.reserved]);
  if (held.size <= MOST_IN_ORDER) return firstFree(network, taken);
  return (
    drawn.find((address) => !taken.has(address)) ??
    firstFree(network, new Set([...taken, ...(await db.get(addressesInUse(network)))]))
  );
}

/**
 * The address for a NIC, which is its own once the instance is saved. `wanted` may be "pool".
 * Without `conflictsCheck` it may be one that the operator reserved. `alsoTaken` are those of the same plan.
 */
export async function takeAddress(
  context: Context,
  network: Network,
  wanted: string,
  { conflictsCheck, alsoTaken }: { conflictsCheck: boolean; alsoTaken: string[] },
): Promise<string> {
  if (wanted.toLowerCase() === "pool") {
    const free = await findFree(context, network, alsoTaken);
    if (!free) throw wrongState(`Unable to get a free IP from the address pool of network ${network.name}`);
    return free;
  }
  const used = [...(await context.db.get(heldAmong(network, [wanted]))), ...alsoTaken];
  const isReserved = conflictsCheck && network.reserved.includes(wanted);
  if (isReserved || used.includes(wanted) || !holdsAddress(network.network, wanted))
    throw refused(
      "resource_not_unique",
      `IP address ${wanted} already in use or does not belong to network ${network.name}`,
    );
  return wanted;
}

/** For a NIC that names no network: its address must not lie in one that its group is connected to. */
export async function refuseConflictingAddress({ db }: Context, group: Group, ip: string | null) {
  if (ip === null || Object.keys(group.networks).length === 0) return;
  const owner = (await db.get(networks.all())).find(
    ({ uuid, network }) => Object.hasOwn(group.networks, uuid) && holdsAddress(network, ip),
  );
  if (owner)
    throw wrongState(
      `The requested IP address (${ip}) belongs to network ${owner.name}, but the target NIC does not.`,
    );
}
