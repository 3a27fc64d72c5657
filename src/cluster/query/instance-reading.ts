/** Instances, with their nodes, their networks' names and what their hosts last saw of them. */
import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { groupBy } from "../../lists.ts";
import { networkNames } from "../../network/interface.ts";
import { readCluster } from "../config/founding.ts";
import { type Cluster, clusterQuery } from "../config/store.ts";
import { type NodeSighting, sightings, sightingsWhere } from "../hosts/store.ts";
import { type Instance, instances } from "../instances/store.ts";
import { networks } from "../networks/store.ts";
import { nodes } from "../nodes/store.ts";
import type { Wanted } from "./field.ts";
import { requestedKeys } from "./filter.ts";
import { byName, inNaturalOrder } from "./order.ts";
import { keyedBy, onlyIf, type Site, siteQueries, sitesOf } from "./sites.ts";

export interface InstanceItem {
  cluster: Cluster;
  instance: Instance;
  primary: Site;
  secondaries: Site[];
  /** Its guest, on the primary node if it is there. */
  seen: NodeSighting | undefined;
  networkNames: Map<string, string>;
}

const namesOnly = (where: SQL): Query<Instance[]> => ({
  statement: sql`select uuid, name, primary_node from ${instances.table} where ${where}`,
  decode: (rows) => rows.map((row) => instances.decode(row)),
});

/** For more, reading every node costs less than finding theirs. */
const FEW = 100;

const areBare = (fields: string[]) => fields.every((name) => name === "name" || name === "uuid");

export function listInstances({ db }: Context, fields: string[], filter?: unknown) {
  if (areBare(fields)) return undefined;
  const hosts = requestedKeys(filter, "pnode");
  const onThem = sql`primary_node in (select uuid from ${nodes.table} where ${keyedBy(nodes.table, hosts)})`;
  return db.get({
    statement: sql`select name from ${instances.table} where ${hosts ? onThem : sql`true`}`,
    decode: (rows) =>
      inNaturalOrder(
        rows.map((row) => String(row.name)),
        String,
      ),
  });
}

export async function readInstances(context: Context, { keys, fields }: Wanted): Promise<InstanceItem[]> {
  const where = keyedBy(instances.table, keys);
  const isBare = areBare(fields);
  const chosen = (column: string) =>
    sql`select ${sql.identifier(column)} from ${instances.table} where ${where}`;
  const isSeen = onlyIf(!isBare, sql`instance in (${chosen("uuid")}) and state != 'stopped'`);
  const theirNetworks = sql`select nic.value ->> 'network' from (${chosen("nics")}), json_each(nics) as nic`;
  const isTheirNetwork = onlyIf(!isBare, sql`uuid in (${theirNetworks})`);
  const isTheirNode = sql`uuid in (${chosen("primary_node")} union all ${chosen("secondary_node")}
    union all select node from ${sightings} where ${isSeen})`;
  const [found, rows, allSeen, pools, others, ...around] = await context.db.read(
    clusterQuery(),
    isBare ? namesOnly(where) : instances.all(where),
    sightingsWhere(isSeen),
    networks.all(isTheirNetwork),
    networkNames(isTheirNetwork),
    ...siteQueries(keys && keys.length <= FEW ? isTheirNode : undefined),
  );
  const cluster = found ?? (await readCluster(context));
  const sites = new Map(sitesOf(...around).map((site) => [site.node.uuid, site]));
  const names = new Map([...pools, ...others].map(({ uuid, name }) => [uuid, name]));
  const trusted = groupBy(
    allSeen.filter(({ node }) => sites.has(node) && !sites.get(node)?.silence),
    ({ uuid }) => uuid,
  );
  return byName(rows).flatMap((instance) => {
    const [primary, secondary] = [sites.get(instance.primary_node), sites.get(instance.secondary_node ?? "")];
    const all = trusted.get(instance.uuid) ?? [];
    const seen = all.find(({ node }) => node === instance.primary_node) ?? all[0];
    const secondaries = secondary ? [secondary] : [];
    return primary ? [{ cluster, instance, primary, secondaries, seen, networkNames: names }] : [];
  });
}
