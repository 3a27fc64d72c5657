/** What instances take of their nodes. The database sums it, so that no plan reads every instance. Sizes are in MiB. */
import { type SQL, sql } from "drizzle-orm";
import { DRBD_META_SIZE } from "../../bridges/protocol/disks.ts";
import type { Query } from "../../db/database.ts";
import type { Cluster } from "../config/store.ts";
import type { DiskNeed } from "../disks/room.ts";
import { sightings } from "../hosts/store.ts";
import { type Instance, instances } from "../instances/store.ts";
import { backendParameters } from "../parameters/filled.ts";

/** The instances that have the same nodes, taken together. */
export interface Load extends Pick<Instance, "primary_node" | "secondary_node" | "target_node"> {
  memory: number;
  /** Of those that are up, or were last seen running. */
  running: number;
  /** Of those with `auto_balance`, which alone count for N+1. */
  balanced: number;
  largest: number;
  vcpus: number;
  spindles: number;
}

const SPINDLED: Instance["disk_template"][] = ["plain", "drbd"];

export function loadOf(cluster: Cluster, instance: Instance): Load {
  const { primary_node, secondary_node, target_node } = instance;
  const { maxmem, vcpus, spindle_use, auto_balance } = backendParameters(cluster, instance);
  const balanced = auto_balance ? maxmem : 0;
  return {
    primary_node,
    secondary_node,
    target_node,
    memory: maxmem,
    running: instance.admin_state === "up" ? maxmem : 0,
    balanced,
    largest: balanced,
    vcpus,
    spindles: SPINDLED.includes(instance.disk_template) ? spindle_use : 0,
  };
}

/** A guest keeps the memory that it started with, whatever its record has become since. */
export function loadsWhere({ params: { beparams } }: Cluster, where: SQL): Query<Load[]> {
  const filled = (name: keyof typeof beparams) =>
    sql`coalesce(beparams ->> ${name}, ${Number(beparams[name])})`;
  const seen = sql`select memory from ${sightings} where node = primary_node and instance = uuid and state != 'stopped'`;
  return {
    statement: sql`with sized as materialized (
        select primary_node, secondary_node, target_node, admin_state = 'up' as up, coalesce((${seen}), 0) as seen,
          ${filled("maxmem")} as maxmem, ${filled("auto_balance")} as balances, ${filled("vcpus")} as vcpus,
          iif(disk_template in ${SPINDLED}, ${filled("spindle_use")}, 0) as spindles
        from ${instances.table} where ${where})
      select primary_node, secondary_node, target_node, sum(max(maxmem, seen)) as memory,
        sum(max(maxmem * up, seen)) as running, sum(maxmem * balances) as balanced,
        max(maxmem * balances) as largest, sum(vcpus) as vcpus, sum(spindles) as spindles
      from sized group by 1, 2, 3`,
    // The statement names just these columns.
    decode: (rows) => rows as unknown as Load[],
  };
}

export type Holding = DiskNeed & { node: string };

const above = (path: SQL) => sql`rtrim(rtrim(${path}, replace(${path}, '/', '')), '/')`;

/** `heldOn`, for many instances. */
export const holdingsWhere = (where: SQL): Query<Holding[]> => ({
  statement: sql`with volumes as materialized (
      select primary_node, value ->> 'size' as size, coalesce(value -> 'next', value -> 'volume') as volume
      from ${instances.table}, json_each(disks) where ${where}),
    replicas as (select size, value as replica from volumes, json_each(volume, '$.replicas')),
    parts (node, type, name, size) as (
      select primary_node, 'file', ${above(above(sql`volume ->> 'path'`))}, size
        from volumes where volume ->> 'type' = 'file'
      union all select primary_node, 'lvm-vg', volume ->> 'vg', size from volumes where volume ->> 'type' = 'plain'
      union all select replica ->> 'node', 'lvm-vg', replica ->> '$.data.vg', size from replicas
      union all select replica ->> 'node', 'lvm-vg', replica ->> '$.meta.vg', ${DRBD_META_SIZE} from replicas)
    select node, type, name, sum(size) as size from parts group by 1, 2, 3`,
  decode: (rows) =>
    rows.map(({ node, type, name, size }) => ({
      node: String(node),
      pool: { type: type === "file" ? type : "lvm-vg", name: String(name) },
      size: Number(size),
    })),
});
