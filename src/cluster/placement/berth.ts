/** One node as the allocator sees it, and hail's rules for what it may take. */
import type { HostFacts } from "../../bridges/protocol/hosts.ts";
import { type DiskNeed, isInPool } from "../disks/room.ts";
import type { Group } from "../groups/store.ts";
import type { Instance } from "../instances/store.ts";
import type { Node } from "../nodes/store.ts";
import type { Load } from "./loads.ts";
import { freeIn, sizeIn } from "./room.ts";

export interface Berth {
  node: Node;
  group: Group;
  facts: HostFacts;
  /** In service, and connected. */
  isOpen: boolean;
  cpuSpeed: number;
  limits: Record<"memory" | "vcpus" | "spindles", number>;
  used: Record<"memory" | "vcpus" | "spindles", number>;
  /** The memory that it would take over, by the node whose disks it mirrors. */
  peers: Map<string, number>;
  /** The memory of its instances that have no secondary, and of the largest. */
  unmirrored: { total: number; largest: number };
  held: DiskNeed[];
  /** The exclusion tags of its instances. */
  tags: Set<string>;
}

export interface Demand extends Pick<Instance, "hypervisor" | "disk_template"> {
  load: Load;
  needs: DiskNeed[];
  tags: string[];
  /** Only memory, disks and what the host can do count. */
  ignoreSoftErrors?: boolean | undefined;
}

/** Hail's words, but for the last. */
export type Objection = "FailMem" | "FailDisk" | "FailCPU" | "FailTags" | "FailN1" | "FailHost";

export const freeMemory = ({ limits, used }: Berth): number => limits.memory - used.memory;

const reserve = ({ peers }: Berth) => Math.max(0, ...peers.values());

function lacksDisk({ facts: { pools }, held, used, limits }: Berth, demand: Demand): boolean {
  const { needs, load, ignoreSoftErrors } = demand;
  if (!needs.every((need) => pools.some((pool) => isInPool(pool, need)))) return true;
  if (pools.some((pool) => sizeIn(pool, needs) > Math.max(0, freeIn(pool, held)))) return true;
  return !ignoreSoftErrors && load.spindles > 0 && used.spindles + load.spindles > limits.spindles;
}

const cannotRun = ({ facts }: Berth, { hypervisor, disk_template }: Demand) =>
  !facts.hypervisors.includes(hypervisor) || !facts.diskTemplates.includes(disk_template);

export function againstPrimary(berth: Berth, demand: Demand): Objection | undefined {
  const left = freeMemory(berth) - demand.load.memory;
  if (cannotRun(berth, demand)) return "FailHost";
  if (left < 0) return "FailMem";
  if (lacksDisk(berth, demand)) return "FailDisk";
  if (demand.ignoreSoftErrors) return undefined;
  if (left < reserve(berth)) return "FailMem";
  if (berth.used.vcpus + demand.load.vcpus > berth.limits.vcpus) return "FailCPU";
  return demand.tags.some((tag) => berth.tags.has(tag)) ? "FailTags" : undefined;
}

export function againstSecondary(berth: Berth, demand: Demand, primary: Berth): Objection | undefined {
  if (cannotRun(berth, demand) || berth.facts.architecture !== primary.facts.architecture) return "FailHost";
  if (lacksDisk(berth, demand)) return "FailDisk";
  if (demand.ignoreSoftErrors || demand.load.balanced === 0) return undefined;
  const inherited = (berth.peers.get(primary.node.uuid) ?? 0) + demand.load.balanced;
  return inherited > freeMemory(berth) ? "FailMem" : undefined;
}

/** How full it would be. The emptiest node is the best. */
export function fullness(berth: Berth, { load, needs }: Demand): number {
  const { used, limits, held, facts } = berth;
  const disks = facts.pools
    .filter((pool) => sizeIn(pool, needs) > 0)
    .map((pool) => 1 - (freeIn(pool, held) - sizeIn(pool, needs)) / pool.total);
  const memory = (used.memory + reserve(berth) + load.memory) / (limits.memory || 1);
  const cpu = (used.vcpus + load.vcpus) / (limits.vcpus * berth.cpuSpeed || 1);
  return memory + cpu + Math.max(0, ...disks);
}

/**
 * N+1: whichever node fails, the others have the memory for its instances. Those with no secondary are judged by
 * their sum and by the largest, and are not packed one by one.
 */
export function isRedundant(open: Berth[]): boolean {
  const free = (berth: Berth) => Math.max(0, freeMemory(berth));
  const total = open.reduce((sum, berth) => sum + free(berth), 0);
  const [roomiest, second] = open.toSorted((one, other) => free(other) - free(one));
  if (!roomiest || !second) return false;
  const mirrored = new Map<string, number>();
  for (const { peers } of open)
    for (const [node, memory] of peers) mirrored.set(node, (mirrored.get(node) ?? 0) + memory);
  return open.every(
    (berth) =>
      berth.unmirrored.total + (mirrored.get(berth.node.uuid) ?? 0) <= total - free(berth) &&
      berth.unmirrored.largest <= free(berth === roomiest ? second : roomiest),
  );
}

/** The node, once it has its share of this load. */
export function withLoad(berth: Berth, load: Load): Berth {
  const { node, used, unmirrored, peers } = berth;
  const runs = node.uuid === load.primary_node || node.uuid === load.target_node;
  const isAlone = node.uuid === (load.target_node ?? load.primary_node) && load.secondary_node === null;
  const inherited = (peers.get(load.primary_node) ?? 0) + load.balanced;
  return {
    ...berth,
    used: {
      memory: used.memory + (runs ? load.memory : 0),
      vcpus: used.vcpus + (runs ? load.vcpus : 0),
      spindles: used.spindles + load.spindles,
    },
    peers: runs ? peers : new Map(peers).set(load.primary_node, inherited),
    unmirrored: isAlone
      ? { total: unmirrored.total + load.balanced, largest: Math.max(unmirrored.largest, load.largest) }
      : unmirrored,
  };
}
