/** Nodes with what they hold, read once for a plan, which then adds to it what it means to place. */
import { and, or, type SQL, sql } from "drizzle-orm";
import type { Query } from "../../db/database.ts";
import type { Cluster } from "../config/store.ts";
import { execFailed } from "../conventions/errors.ts";
import { heldOn } from "../disks/room.ts";
import { type Group, groups } from "../groups/store.ts";
import { hosts } from "../hosts/store.ts";
import { type Instance, instances } from "../instances/store.ts";
import type { JobContext } from "../jobs/opcode.ts";
import { connectedBridges, type Node, nodes, SAMPLE_SIZE, sampleOfNodes } from "../nodes/store.ts";
import { instancePolicy, nodeParameters } from "../parameters/filled.ts";
import { type Berth, withLoad } from "./berth.ts";
import { holdingsWhere, type Load, loadOf, loadsWhere } from "./loads.ts";
import { guestMemory } from "./room.ts";

const EXCLUSION = "htools:iextags:";

const exclusionPrefixes = ({ tags }: Cluster) =>
  tags.filter((tag) => tag.startsWith(EXCLUSION)).map((tag) => tag.slice(EXCLUSION.length));

/** Two instances with one of these in common are kept apart. */
export const exclusionTags = (cluster: Cluster, { tags }: Instance): string[] =>
  tags.filter((tag) => exclusionPrefixes(cluster).some((prefix) => tag.startsWith(prefix)));

const tagsByNode = (prefixes: string[], where: SQL): Query<[node: string, tag: string][]> => ({
  statement: sql`select distinct coalesce(target_node, primary_node) as node, tag.value as tag
    from json_each(${JSON.stringify(prefixes)}) as prefix cross join ${instances.table}, json_each(tags) as tag
    where ${where} and substr(tag.value, 1, length(prefix.value)) = prefix.value`,
  decode: (rows) => rows.map(({ node, tag }) => [String(node), String(tag)]),
});

function emptyBerth(cluster: Cluster, known: Pick<Berth, "node" | "group" | "facts" | "isOpen">): Berth {
  const policy = instancePolicy(cluster, known.group);
  const { spindle_count, cpu_speed } = nodeParameters(cluster, known.group, known.node);
  return {
    ...known,
    cpuSpeed: cpu_speed,
    limits: {
      memory: guestMemory(known.facts),
      vcpus: known.facts.cpus * policy["vcpu-ratio"],
      spindles: spindle_count * policy["spindle-ratio"],
    },
    used: { memory: 0, vcpus: 0, spindles: 0 },
    peers: new Map(),
    unmirrored: { total: 0, largest: 0 },
    held: [],
    tags: new Set(),
  };
}

interface Scope {
  /** An instance that is not counted. */
  except?: string;
  /** Summing the disks takes longest, so it is done only where they matter. */
  withDisks?: boolean;
  /** Only a sample of each group's nodes that are in service, and this one. */
  sampled?: { also?: string } | undefined;
}

export class Survey {
  readonly cluster: Cluster;
  readonly groups: Group[];
  readonly #berths = new Map<string, Berth>();
  readonly #partial = new Set<Group>();
  readonly #added = new Set<string>();

  private constructor(cluster: Cluster, all: Group[]) {
    this.cluster = cluster;
    this.groups = all;
  }

  static async read(
    { cluster, db }: JobContext,
    { except = "", withDisks, sampled }: Scope,
  ): Promise<Survey> {
    const inService = sql`not offline and not drained and vm_capable`;
    const sample = sampled && sql`(${sampleOfNodes(inService)} union all select ${sampled.also ?? ""})`;
    const among = (column: string) => sample && sql`${sql.identifier(column)} in ${sample}`;
    const onThem = or(among("primary_node"), among("secondary_node"), among("target_node"));
    const others = sql`${and(sql`${instances.table.uuid} != ${except}`, onThem)}`;
    const [allGroups, allNodes, allHosts, connected, loads, holdings, tags] = await db.read(
      groups.all(),
      nodes.all(among("uuid")),
      hosts.all(among("node")),
      connectedBridges(among("uuid")),
      loadsWhere(cluster, others),
      holdingsWhere(withDisks ? others : sql`false`),
      tagsByNode(exclusionPrefixes(cluster), others),
    );
    const survey = new Survey(cluster, allGroups);
    const factsByNode = new Map(allHosts.map((host) => [host.node, host.facts]));
    for (const node of allNodes) {
      const [group, facts] = [
        allGroups.find((each) => each.uuid === node.group_uuid),
        factsByNode.get(node.uuid),
      ];
      const isOpen = !node.offline && !node.drained && node.vm_capable && connected.has(node.bridge);
      if (group && facts) survey.#berths.set(node.uuid, emptyBerth(cluster, { node, group, facts, isOpen }));
    }
    for (const group of sampled ? allGroups : [])
      if (allNodes.filter((node) => node.group_uuid === group.uuid).length >= SAMPLE_SIZE)
        survey.#partial.add(group);
    for (const load of loads) survey.#bear(load);
    for (const holding of holdings) survey.#berths.get(holding.node)?.held.push(holding);
    for (const [node, tag] of tags) survey.#berths.get(node)?.tags.add(tag);
    return survey;
  }

  /** Whether the group may have more nodes in service than were read. */
  isPartial(group: Group): boolean {
    return this.#partial.has(group);
  }

  berth(node: string): Berth {
    const berth = this.#berths.get(node);
    if (!berth) throw execFailed(`Node ${node} has not reported what it has`);
    return berth;
  }

  openIn(group: Group): Berth[] {
    return [...this.#berths.values()].filter((berth) => berth.isOpen && berth.group === group);
  }

  /** Counts an instance that is only planned, once however often it is given. One that moves counts only `on` its new node. */
  add(instance: Instance, on?: Node): void {
    if (this.#added.has(instance.uuid)) return;
    this.#added.add(instance.uuid);
    for (const { node, held, tags } of this.#bear(loadOf(this.cluster, instance), on && [on.uuid])) {
      held.push(...heldOn(instance, node.uuid));
      if (node.uuid === instance.primary_node)
        for (const tag of exclusionTags(this.cluster, instance)) tags.add(tag);
    }
  }

  #bear(load: Load, on = [load.primary_node, load.secondary_node, load.target_node]): Berth[] {
    const berths = [...new Set(on)].flatMap((node) => this.#berths.get(node ?? "") ?? []);
    for (const berth of berths) this.#berths.set(berth.node.uuid, withLoad(berth, load));
    return berths;
  }
}
