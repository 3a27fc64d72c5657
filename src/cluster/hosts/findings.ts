/** Where the hosts differ from the record. Each query covers the nodes that it is given, or with none all. */
import { type SQL, sql } from "drizzle-orm";
import { bridges } from "../../bridges/store.ts";
import type { Query } from "../../db/database.ts";
import { instanceLock } from "../instances/finding.ts";
import { instances } from "../instances/store.ts";
import { jobs } from "../jobs/store.ts";
import { nodes } from "../nodes/store.ts";
import { hosts, restarts, sightings } from "./store.ts";

/** The rest wait for the next look. */
const MOST = 100;

/** Selects uuids. */
type Nodes = SQL | undefined;

const only = (column: string, among: Nodes) => (among ? sql`${sql.raw(column)} in (${among})` : sql`true`);

const isConnected = (column: string) => sql`exists (select 1 from ${nodes.table} as asked
  join ${bridges.table} as bridge on bridge.uuid = asked.bridge where asked.uuid = ${sql.raw(column)} and bridge.connected)`;

const isOffline = (column: string) =>
  sql`exists (select 1 from ${nodes.table} as asked where asked.uuid = ${sql.raw(column)} and offline)`;

/** No job that has not ended names the instance, or holds its lock. */
const isIdle = sql`instance.name not in (
    select coalesce(lower(op.value ->> '$.input.instance_name'), '')
    from ${jobs.table} as job, json_each(job.ops) as op where job.ended_at is null
  ) and ${instanceLock("")} || instance.name not in (
    select held.value ->> 0
    from ${jobs.table} as job, json_each(job.work, '$.locks') as held where job.ended_at is null
  )`;

// Each statement names its columns as its row type does.
const rowsOf = <Row>(statement: SQL): Query<Row[]> => ({ statement, decode: (rows) => rows as Row[] });

const shouldBeUp = (among: Nodes) => sql`
    select instance.uuid, instance.name, instance.primary_node as node, own.state from ${instances.table} as instance
    left join ${sightings} as own on own.node = instance.primary_node and own.instance = instance.uuid
    where ${only("instance.primary_node", among)} and instance.admin_state = 'up' and not instance.forthcoming
      and coalesce(own.state, 'stopped') in ('stopped', 'userdown') and instance.target_node is null
      and ${isConnected("instance.primary_node")} and not ${isOffline("instance.primary_node")}`;

interface Fallen {
  uuid: string;
  name: string;
  node: string;
  state: string | null;
}

/** Those that `fallen` would come to, once every wait is over and every stray copy is gone. */
export const everyFallen = () =>
  rowsOf<Fallen>(sql`${shouldBeUp(undefined)} and ${isIdle} order by instance.name`);

/** Instances that should be up, and are not. One that another host still has waits until that copy is gone. */
export const fallen = (among: Nodes, now: number) =>
  rowsOf<Fallen>(sql`${shouldBeUp(among)}
      and not exists (select 1 from ${restarts} as turn where turn.instance = instance.uuid and next_at > ${now})
      and not exists (
        select 1 from ${sightings} as other where other.instance = instance.uuid
          and other.node != instance.primary_node and other.state != 'stopped' and ${isConnected("other.node")}
      ) and ${isIdle}
    limit ${MOST}`);

export interface Stray {
  uuid: string;
  name: string;
  node: string;
  at: number;
}

/** Guests on a host that has no claim to them. A job records the claim before it starts one. */
export const strays = (among: Nodes, most = MOST) =>
  rowsOf<Stray>(sql`
    select instance.uuid, instance.name, seen.node, seen.at from ${sightings} as seen
    join ${instances.table} as instance on instance.uuid = seen.instance
    where ${only("seen.node", among)} and seen.state != 'stopped'
      and seen.node != instance.primary_node and seen.node is not instance.target_node
      and ${isConnected("seen.node")}
    limit ${most}`);

/** Hosts that have booted, or whose node went offline or came back, since the watcher last looked. */
export const changedHosts = (among: Nodes) =>
  rowsOf<{ node: string; boot: string | null }>(sql`
    select node, boot from (
      select node, watched_boot, iif(${isOffline("node")}, null, coalesce(facts ->> 'bootId', '')) as boot
      from ${hosts.table} where ${only("node", among)}
    ) where boot is not watched_boot and (boot is null or ${isConnected("node")})`);

export const noteBoot = (node: string, boot: string | null): SQL =>
  sql`update ${hosts.table} set watched_boot = ${boot} where node = ${node}`;

/** A host keeps no DRBD config. A primary's side comes back with its guest, if that should be up. */
export const lapsedMirrors = (node: string) =>
  rowsOf<{ name: string }>(sql`
    select name from ${instances.table} where disk_template = 'drbd' and disks_active and not forthcoming
      and (secondary_node = ${node} or (primary_node = ${node} and admin_state != 'up'))
      and not ${isOffline("primary_node")}`);
