/** Where an instance fits. */
import { eq } from "drizzle-orm";
import { bridges } from "../../bridges/store.ts";
import type { Cluster } from "../config/store.ts";
import { refused, unknownEntity, wrongInput } from "../conventions/errors.ts";
import type { DiskNeed } from "../disks/planning.ts";
import { groups } from "../groups/store.ts";
import { type Host, hosts } from "../hosts/store.ts";
import { type Instance, instances } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { type Node, nodeByUuid, nodes } from "../nodes/store.ts";
import { backendParameters } from "../parameters/filled.ts";

/** Undefined if the request names its node. */
export function chosenAllocator({ params }: Cluster, given: string | undefined, node: string | undefined) {
  if (node !== undefined && given !== undefined) throw wrongInput("Do not specify both, iallocator and node");
  if (node !== undefined) return undefined;
  const allocator = given === undefined || given === "." ? params.default_iallocator : given;
  if (!allocator)
    throw wrongInput("No iallocator or node given and no cluster-wide default iallocator found");
  return allocator;
}

function freeMemory(cluster: Cluster, host: Host | undefined, residents: Instance[]): number {
  const { total = 0, reserved = 0 } = host?.facts?.memory ?? {};
  return residents.reduce((free, each) => free - backendParameters(cluster, each).maxmem, total - reserved);
}

export interface Wishes {
  allocator: string;
  needs: DiskNeed[];
  /** For the groups' policies and networks. */
  devices: { disks: { size: number }[]; nics: { network?: string | undefined }[] };
  group?: string | undefined;
  ignorePolicy: boolean;
  /** Planned by the same opcode, and not stored yet. */
  pending: Instance[];
}

export async function place(
  context: PlanContext,
  instance: Instance,
  wishes: Wishes,
): Promise<{ primary: Node; secondary?: Node }> {
  const { cluster, db } = context;
  const [allNodes, allHosts, allGroups, connected, stored] = await db.read(
    nodes.all(),
    hosts.all(),
    groups.all(),
    bridges.all(eq(bridges.table.connected, 1)),
    instances.all(),
  );
  const wanted = allGroups.filter((group) => [group.name, group.uuid, undefined].includes(wishes.group));
  const [best] = allNodes
    .filter((node) => !node.offline && !node.drained && node.vm_capable)
    .filter((node) => wanted.some((group) => group.uuid === node.group_uuid))
    .filter((node) => connected.some((bridge) => bridge.uuid === node.bridge))
    .map((node) => {
      const residents = [...stored, ...wishes.pending].filter((each) => each.primary_node === node.uuid);
      const host = allHosts.find((each) => each.node === node.uuid);
      return { node, left: freeMemory(cluster, host, [...residents, instance]) };
    })
    .sort((one, other) => other.left - one.left);
  if (best && best.left >= 0) return { primary: best.node };
  throw refused(
    "insufficient_resources",
    `Can't compute nodes using iallocator '${wishes.allocator}': no node has room`,
  );
}

/** The instance, as it would be, fits its nodes. Its stored self is not counted. */
export async function requireRoom(
  context: PlanContext,
  instance: Instance,
  _: { needs: DiskNeed[] },
): Promise<void> {
  if (instance.admin_state !== "up") return;
  const [node, host, residents] = await context.db.read(
    nodeByUuid(instance.primary_node),
    hosts.one(eq(hosts.table.node, instance.primary_node)),
    instances.all(eq(instances.table.primary_node, instance.primary_node)),
  );
  if (!node) throw unknownEntity(`Node '${instance.primary_node}' not known`);
  const others = residents.filter((each) => each.uuid !== instance.uuid && each.admin_state === "up");
  const free = freeMemory(context.cluster, host, others);
  const needed = backendParameters(context.cluster, instance).maxmem;
  if (needed <= free) return;
  throw refused(
    "insufficient_resources",
    `Not enough memory on node ${node.name} for instance ${instance.name}: needed ${needed} MiB, available ${free} MiB`,
  );
}
