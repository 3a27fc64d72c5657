/** The limits that hold whoever chose the node: a host's memory, and its pools. */
import { eq, sql } from "drizzle-orm";
import type { Pool } from "../../bridges/protocol/disks.ts";
import type { HostFacts } from "../../bridges/protocol/hosts.ts";
import { isAmong } from "../../resources/page.ts";
import type { Cluster } from "../config/store.ts";
import { refused } from "../conventions/errors.ts";
import { type DiskNeed, heldOn, isInPool } from "../disks/room.ts";
import { lineTo } from "../hosts/calling.ts";
import { type Host, hosts } from "../hosts/store.ts";
import { type Instance, instanceByUuid, instances } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { holdingsWhere, type Load, loadOf, loadsWhere } from "./loads.ts";

type Facts = HostFacts | null | undefined;

export const guestMemory = (facts: Facts): number => (facts ? facts.memory.total - facts.memory.reserved : 0);

export const sizeIn = (pool: Pool, needs: DiskNeed[]): number =>
  needs.reduce((sum, need) => sum + (isInPool(pool, need) ? need.size : 0), 0);

/** The host's own figure misses disks that are still being made, and what sparse files may grow to. */
export const freeIn = (pool: Pool, held: DiskNeed[]): number =>
  Math.min(pool.free, pool.total - sizeIn(pool, held));

function runningByNode(loads: Load[]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const { primary_node, target_node, running } of loads)
    for (const node of new Set([primary_node, target_node ?? primary_node]))
      sums.set(node, (sums.get(node) ?? 0) + running);
  return sums;
}

async function shortage(context: PlanContext, node: string, say: (name: string) => string) {
  return refused("insufficient_resources", say((await lineTo(context, node)).node.name));
}

const factsOf = (all: Host[], node: string) => all.find((host) => host.node === node)?.facts;

/**
 * For a start that the record will not show, with `no_remember` or more memory for once. Until its host reports it,
 * no other plan can count it, so none may give out that node's memory.
 */
export const lockMemory = (context: PlanContext, node: string, mode?: "shared") =>
  context.lock(`memory/${node}`, mode);

/** On the node that it moves to, or else on its primary. What it has there already is never refused. */
export async function requireMemory(
  context: PlanContext,
  instance: Instance,
  purpose: string,
): Promise<void> {
  const { cluster, db } = context;
  const node = instance.target_node ?? instance.primary_node;
  const { running } = loadOf(cluster, instance);
  if (running === 0) return;
  lockMemory(context, node, "shared");
  const { uuid } = instances.table;
  const [host, others, [own]] = await db.read(
    hosts.one(eq(hosts.table.node, node)),
    loadsWhere(
      cluster,
      sql`(primary_node = ${node} or target_node = ${node}) and ${uuid} != ${instance.uuid}`,
    ),
    loadsWhere(cluster, eq(uuid, instance.uuid)),
  );
  if (own?.primary_node === node && own.running >= running) return;
  const needed = Math.max(running, own?.running ?? 0);
  const free = guestMemory(host?.facts) - (runningByNode(others).get(node) ?? 0);
  if (needed <= free) return;
  throw await shortage(
    context,
    node,
    (name) => `Not enough memory on node ${name} for ${purpose}: needed ${needed} MiB, available ${free} MiB`,
  );
}

/** A pool that the host does not report is left for the host to refuse. */
async function requirePools(context: PlanContext, instance: Instance, needs: DiskNeed[]): Promise<void> {
  const own = [instance.primary_node, instance.secondary_node].filter((node) => node !== null);
  const { primary_node, secondary_node } = instances.table;
  const [found, stored, holdings] = await context.db.read(
    hosts.all(isAmong(hosts.table.node, own)),
    instanceByUuid(instance.uuid),
    holdingsWhere(sql`${isAmong(primary_node, own)} or ${isAmong(secondary_node, own)}`),
  );
  for (const node of own) {
    const held = holdings.filter((each) => each.node === node);
    for (const pool of factsOf(found, node)?.pools.filter((each) => sizeIn(each, needs) > 0) ?? []) {
      const growth = sizeIn(pool, heldOn(instance, node)) - sizeIn(pool, stored ? heldOn(stored, node) : []);
      const free = Math.max(0, freeIn(pool, held));
      if (growth <= free) continue;
      const place = `${pool.type === "lvm-vg" ? "vg" : "folder"} ${pool.name}`;
      throw await shortage(
        context,
        node,
        (name) =>
          `Not enough disk space on target node ${name} ${place}: required ${growth} MiB, available ${free} MiB`,
      );
    }
  }
}

/** The instance, as it would be, fits its nodes: their memory, and the pools that `needs` names. */
export async function requireRoom(
  context: PlanContext,
  instance: Instance,
  { needs }: { needs: DiskNeed[] },
) {
  if (needs.length > 0) await requirePools(context, instance, needs);
  await requireMemory(context, instance, `instance ${instance.name}`);
}

/** For a change of the cluster's defaults. A node may stay as overfull as it is. */
export async function refuseOvercommit(context: PlanContext, changed: Cluster): Promise<void> {
  if (changed.params.beparams.maxmem <= context.cluster.params.beparams.maxmem) return;
  const [all, ...loads] = await context.db.read(
    hosts.all(),
    loadsWhere(context.cluster, sql`true`),
    loadsWhere(changed, sql`true`),
  );
  const before = runningByNode(loads[0]);
  for (const [node, needed] of runningByNode(loads[1])) {
    const memory = guestMemory(factsOf(all, node));
    if (needed <= Math.max(memory, before.get(node) ?? 0)) continue;
    throw await shortage(
      context,
      node,
      (name) =>
        `Not enough memory on node ${name} for its instances: needed ${needed} MiB, available ${memory} MiB`,
    );
  }
}
