import { sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import { change, guard } from "../../db/change.ts";
import { recordEntry } from "../conventions/record.ts";
import { groups } from "../groups/store.ts";
import { CLUSTER_DEFAULTS } from "./config-schema.ts";
import { type Cluster, clusterQuery, clusters } from "./store.ts";

/** There is no `gnt-cluster init`: the first to read the cluster founds it, with its default group. */
export const readCluster = (context: Context): Promise<Cluster> =>
  change<Cluster>(context, async () => {
    const found = await context.db.get(clusterQuery());
    if (found) return { writes: [], entries: [], result: found };
    const params = CLUSTER_DEFAULTS;
    const cluster = { ...clusters.build({ uuid: crypto.randomUUID(), name: "cluster" }), params };
    return {
      writes: [
        guard(sql`not exists (select 1 from ${clusters.table})`),
        clusters.insert(cluster),
        groups.insert(groups.build({ uuid: crypto.randomUUID(), name: "default" })),
      ],
      entries: [recordEntry("config", "create", cluster)],
      result: cluster,
    };
  });
