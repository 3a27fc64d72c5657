import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { groupBy } from "../../lists.ts";
import { groups } from "../groups/store.ts";
import { instances } from "../instances/store.ts";
import { addressMap, sizeOf } from "../networks/addresses.ts";
import { type Network, networks } from "../networks/store.ts";
import { type Fields, field, type Kind, recordFields, type Source, uses, type Wanted } from "./field.ts";
import { byName, namesOf } from "./order.ts";
import { keyedBy, onlyIf } from "./sites.ts";

interface NetworkItem {
  network: Network;
  connections: [group: string, mode: string, link: string, vlan: string][];
  users: string[];
  /** By the operator, or by a NIC. */
  taken: Set<string>;
}

type Use = { name: string; network: string; ip: string | null };

const usesWhere = (where: SQL): Query<Use[]> => ({
  statement: sql`select name, value ->> 'network' as network, value ->> 'ip' as ip
    from ${instances.table}, json_each(nics) where ${where}`,
  // The statement names just these columns.
  decode: (rows) => byName(rows as Use[]),
});

async function read({ db }: Context, wanted: Wanted): Promise<NetworkItem[]> {
  const where = keyedBy(networks.table, wanted.keys);
  const needsNics = uses(wanted, "inst_cnt", "inst_list", "map", "free_count", "reserved_count");
  const [rows, allGroups, allUses] = await db.read(
    networks.all(where),
    groups.all(),
    usesWhere(
      onlyIf(needsNics, sql`value ->> 'network' in (select uuid from ${networks.table} where ${where})`),
    ),
  );
  const usesOf = groupBy(allUses, (use) => use.network);
  const ordered = byName(allGroups);
  return byName(rows).map((network) => {
    const own = usesOf.get(network.uuid) ?? [];
    return {
      network,
      connections: ordered.flatMap(({ name, networks }): NetworkItem["connections"] => {
        const way = networks[network.uuid];
        return way ? [[name, way.mode, way.link, way.vlan]] : [];
      }),
      users: [...new Set(namesOf(own))],
      taken: new Set([...network.reserved, ...own.flatMap(({ ip }) => ip ?? [])]),
    };
  });
}

const stored = (title: string, kind: Kind, doc: string, column: keyof Network) =>
  field(title, kind, doc, ({ network }: NetworkItem) => network[column] ?? undefined);

const fields: Fields<NetworkItem> = {
  ...recordFields("Network", ({ network }: NetworkItem) => network),
  name: stored("Network", "text", "Network name", "name"),
  network: stored("Subnet", "text", "IPv4 subnet", "network"),
  gateway: stored("Gateway", "other", "IPv4 gateway", "gateway"),
  network6: stored("IPv6Subnet", "other", "IPv6 subnet", "network6"),
  gateway6: stored("IPv6Gateway", "other", "IPv6 gateway", "gateway6"),
  mac_prefix: stored("MacPrefix", "other", "MAC address prefix", "mac_prefix"),
  map: field(
    "Map",
    "text",
    "An X for each address that is taken, and a dot for each other",
    ({ network, taken }) => addressMap(network, taken, ".", "X"),
  ),
  free_count: field(
    "FreeCount",
    "number",
    "Number of free addresses",
    ({ network, taken }) => sizeOf(network) - taken.size,
  ),
  reserved_count: field(
    "ReservedCount",
    "number",
    "Number of addresses that are taken",
    ({ taken }) => taken.size,
  ),
  external_reservations: field(
    "ExternalReservations",
    "text",
    "The addresses that it does not give out",
    ({ network }) => network.reserved.join(", "),
  ),
  group_cnt: field("NodeGroups", "number", "Number of connected groups", (item) => item.connections.length),
  group_list: field(
    "GroupList",
    "other",
    "Each group's name, mode, link and VLAN",
    (item) => item.connections,
  ),
  inst_cnt: field("Instances", "number", "Number of instances", (item) => item.users.length),
  inst_list: field("InstanceList", "other", "The instances that have a NIC on it", (item) => item.users),
};

export const networkSource: Source<NetworkItem> = { key: "name", fields, read };
