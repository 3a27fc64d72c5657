/** Chooses nodes from a survey. Nothing here reads or writes. */
import type { DiskNeed } from "../disks/room.ts";
import type { Group } from "../groups/store.ts";
import type { Instance } from "../instances/store.ts";
import {
  againstPrimary,
  againstSecondary,
  type Berth,
  type Demand,
  fullness,
  isRedundant,
  type Objection,
  withLoad,
} from "./berth.ts";
import { loadOf } from "./loads.ts";
import { exclusionTags, type Survey } from "./survey.ts";

/** The nodes, or why there are none. */
export type Choice = [primary: Berth, secondary?: Berth] | string;

export const demandOf = ({ cluster }: Survey, instance: Instance, needs: DiskNeed[]): Demand => ({
  hypervisor: instance.hypervisor,
  disk_template: instance.disk_template,
  load: loadOf(cluster, instance),
  needs,
  tags: exclusionTags(cluster, instance),
});

class Objections {
  readonly #counts = new Map<Objection, number>();

  /** True if there is none. */
  passes(objection: Objection | undefined): boolean {
    if (objection) this.#counts.set(objection, (this.#counts.get(objection) ?? 0) + 1);
    return !objection;
  }

  toString(): string {
    const counts = [...this.#counts].map(([objection, count]) => `${objection}: ${count}`);
    return counts.length > 0 ? `failure reasons: ${counts.join(", ")}` : "too few nodes are in service";
  }
}

const bestFirst = (berths: Berth[], demand: Demand): Berth[] =>
  berths
    .map((berth) => ({ berth, score: fullness(berth, demand) }))
    .sort((one, other) => one.score - other.score)
    .map(({ berth }) => berth);

/** A group that is N+1 redundant stays so. One that is not, as one of a single node, is filled up. */
export function allocateIn(survey: Survey, group: Group, demand: Demand): Choice {
  const open = bestFirst(survey.openIn(group), demand);
  const objections = new Objections();
  const wasRedundant = isRedundant(open);
  const breaksRedundancy = (primary: Berth, secondary: Berth | undefined) => {
    const load = {
      ...demand.load,
      primary_node: primary.node.uuid,
      secondary_node: secondary?.node.uuid ?? null,
    };
    const after = open.map((each) => (each === primary || each === secondary ? withLoad(each, load) : each));
    return wasRedundant && !isRedundant(after) ? "FailN1" : undefined;
  };
  for (const primary of open) {
    if (!objections.passes(againstPrimary(primary, demand))) continue;
    const isMirrored = demand.disk_template === "drbd";
    const secondary = isMirrored
      ? open.find((each) => each !== primary && objections.passes(againstSecondary(each, demand, primary)))
      : undefined;
    if (isMirrored && !secondary) continue;
    if (objections.passes(breaksRedundancy(primary, secondary)))
      return secondary ? [primary, secondary] : [primary];
  }
  return `No valid allocation solutions, ${objections}`;
}

/** Another node of the instance's group for one of its roles, or why there is none. */
export function relocate(
  survey: Survey,
  instance: Instance,
  role: "primary" | "secondary",
  demand: Demand,
): Berth | string {
  const primary = survey.berth(instance.primary_node);
  const objections = new Objections();
  const against = (berth: Berth) => {
    if (role === "secondary") return againstSecondary(berth, demand, primary);
    return berth.facts.architecture === primary.facts.architecture
      ? againstPrimary(berth, demand)
      : "FailHost";
  };
  const others = survey
    .openIn(primary.group)
    .filter(({ node }) => node.uuid !== instance.primary_node && node.uuid !== instance.secondary_node);
  const found = bestFirst(others, demand).find((berth) => objections.passes(against(berth)));
  return found ?? `Can't find any good node: ${objections}`;
}

/** The instance's secondary as its primary, or why it cannot be. It has the disks, and has kept the memory free. */
export function takeOver(survey: Survey, instance: Instance, demand: Demand): Berth | string {
  const berth = survey.berth(String(instance.secondary_node));
  if (!berth.isOpen) return `Node ${berth.node.name} is not in service`;
  const objection = againstPrimary(
    { ...berth, peers: new Map() },
    { ...demand, load: { ...demand.load, spindles: 0 } },
  );
  return objection ? `Node ${berth.node.name} failed: ${objection}` : berth;
}
