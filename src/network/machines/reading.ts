/** What bare metal needs to know of ports and networks. */
import { eq, type SQL, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import type { Database, Query } from "../../db/database.ts";
import { isAmong } from "../../resources/page.ts";
import { cidrOf } from "../addresses/cidr.ts";
import { bitsOf, formatIp } from "../addresses/ip.ts";
import { equalsText } from "../conventions/matching.ts";
import { type Network, networks } from "../networks/store.ts";
import { type Port, ports } from "../ports/store.ts";
import { isGranted, SHARED } from "../rbac/store.ts";
import { type Segment, segments } from "../segments/store.ts";
import { type Subnet, subnets } from "../subnets/store.ts";
import { subportTable, trunks } from "../trunks/store.ts";

/** A port, with all that it is on. */
export interface Vif {
  port: Port;
  network: Network;
  subnets: Subnet[];
  /** Those on which its addresses work. */
  segments: Segment[];
  /** If it is a trunk's parent. */
  subports: (Vif & { tag: number })[];
}

/** By id. A port that is gone is left out. */
export async function readVifs(db: Database, ids: string[]): Promise<Map<string, Vif>> {
  if (ids.length === 0) return new Map();
  const trunked = sql`from ${subportTable} as subport join ${trunks.table} as trunk on trunk.uuid = subport.trunk_id
    where ${isAmong(sql`trunk.port_id`, ids)}`;
  const isWanted = sql`uuid in (select value from json_each(${JSON.stringify(ids)})
    union select subport.port_id ${trunked})`;
  const isCarrier = (id: SQL) => sql`${id} in (select network_id from ${ports.table} where ${isWanted})`;
  const [found, carriers, allSubnets, allSegments, tags] = await db.read(
    ports.all(isWanted),
    networks.all(isCarrier(sql`uuid`)),
    subnets.all(isCarrier(sql`network_id`)),
    segments.all(isCarrier(sql`network_id`)),
    {
      statement: sql`select trunk.port_id as parent, subport.port_id as child, segmentation_id ${trunked}
        order by segmentation_id`,
      decode: (rows) => rows,
    },
  );

  const vifs = new Map<string, Vif>();
  for (const port of found) {
    const network = carriers.find(({ uuid }) => uuid === port.network_id);
    if (!network) continue;
    const used = allSubnets.filter(({ uuid }) => port.fixed_ips.some((ip) => ip.subnet_id === uuid));
    const routedTo = used.find((subnet) => subnet.segment_id)?.segment_id;
    const usable = allSegments.filter(
      ({ uuid, network_id }) => network_id === network.uuid && (routedTo ?? uuid) === uuid,
    );
    vifs.set(port.uuid, { port, network, subnets: used, segments: usable, subports: [] });
  }
  for (const { parent, child, segmentation_id } of tags) {
    const subport = vifs.get(String(child));
    if (subport) vifs.get(String(parent))?.subports.push({ ...subport, tag: Number(segmentation_id) });
  }
  return vifs;
}

export const stillExist = (ids: string[]): SQL =>
  guard(sql`(select count(*) from ${ports.table} where ${isAmong(sql`uuid`, ids)}) = ${new Set(ids).size}`);

export function addressAndMask(cidr: string): { address: string; netmask: string } {
  const { version, first, last } = cidrOf(cidr);
  const mask = (1n << BigInt(bitsOf(version))) - 1n - (last - first);
  return { address: formatIp({ version, value: first }), netmask: formatIp({ version, value: mask }) };
}

interface FoundNetwork {
  network: Network;
  segments: Segment[];
  /** It belongs to the project that was asked about, or is shared with it. */
  isOpen: boolean;
}

/** The network with this id, or else those with this name. */
export async function findNetworks(
  db: Database,
  ident: string,
  project: string | null,
): Promise<FoundNetwork[]> {
  const byId = await db.get(networks.all(eq(networks.table.uuid, ident.toLowerCase())));
  const found = byId.length > 0 ? byId : await db.get(networks.all(equalsText(networks.table.name, [ident])));
  const ids = found.map(({ uuid }) => uuid);
  const [allSegments, shared] = await db.read(
    segments.all(isAmong(segments.table.network_id, ids)),
    networks.all(
      sql`${isAmong(sql`uuid`, ids)} and ${isGranted(sql`${networks.table}.uuid`, project, SHARED)}`,
    ),
  );
  return found.map((network) => ({
    network,
    segments: allSegments.filter((segment) => segment.network_id === network.uuid),
    isOpen: network.project_id === project || shared.some(({ uuid }) => uuid === network.uuid),
  }));
}

export const networkNames = (where: SQL): Query<{ uuid: string; name: string }[]> => ({
  statement: sql`select uuid, name from ${networks.table} where ${where}`,
  decode: (rows) => rows.map(({ uuid, name }) => ({ uuid: String(uuid), name: String(name) })),
});
