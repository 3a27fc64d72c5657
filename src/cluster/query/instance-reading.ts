/** Instances, with their nodes, their networks' names and what their hosts last saw of them. */
import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { findNetworks } from "../../network/interface.ts";
import { readCluster } from "../config/founding.ts";
import type { Cluster } from "../config/store.ts";
import { type NodeSighting, sightingsWhere } from "../hosts/store.ts";
import { type Instance, instances } from "../instances/store.ts";
import { networks } from "../networks/store.ts";
import type { Wanted } from "./field.ts";
import { byName, groupBy } from "./order.ts";
import { keyedBy, type Site, siteQueries, sitesOf } from "./sites.ts";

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

async function neutronNames({ db }: Context, rows: Instance[]) {
  const ids = new Set(rows.flatMap(({ nics }) => nics.flatMap((nic) => (nic.port && nic.network) || [])));
  const found = await Promise.all([...ids].map((id) => findNetworks(db, id, null)));
  return found.flat().map(({ network }) => network);
}

export async function readInstances(context: Context, { keys, fields }: Wanted): Promise<InstanceItem[]> {
  const cluster = await readCluster(context);
  const where = keyedBy(instances.table, keys);
  const isBare = fields.every((name) => name === "name" || name === "uuid");
  const chosen = (column: string) =>
    sql`(select ${sql.identifier(column)} from ${instances.table} where ${where})`;
  const [rows, allSeen, pools, ...around] = await context.db.read(
    isBare ? namesOnly(where) : instances.all(where),
    sightingsWhere(isBare ? sql`false` : sql`instance in ${chosen("uuid")} and state != 'stopped'`),
    networks.all(),
    ...siteQueries(),
  );
  const sites = new Map(sitesOf(...around).map((site) => [site.node.uuid, site]));
  const named = [...pools, ...(await neutronNames(context, rows))];
  const networkNames = new Map(named.map(({ uuid, name }) => [uuid, name]));
  const trusted = groupBy(
    allSeen.filter(({ node }) => sites.has(node) && !sites.get(node)?.silence),
    ({ uuid }) => uuid,
  );
  return byName(rows).flatMap((instance) => {
    const [primary, secondary] = [sites.get(instance.primary_node), sites.get(instance.secondary_node ?? "")];
    const all = trusted.get(instance.uuid) ?? [];
    const seen = all.find(({ node }) => node === instance.primary_node) ?? all[0];
    const secondaries = secondary ? [secondary] : [];
    return primary ? [{ cluster, instance, primary, secondaries, seen, networkNames }] : [];
  });
}
