/** Chooses the chassis of a group in which the highest priority that is alive does the work. */
import type { Agent } from "../agents/store.ts";

/** They watch each other with BFD, which is costly for more. */
const GROUP_SIZE = 5;
export const HIGHEST_PRIORITY = 32_767;

/** Priorities by chassis. */
export type Group = Map<string, number>;

export interface Demand {
  held: Group;
  candidates: Agent[];
  /** Priorities run down from the highest there is, rather than down to 1. */
  fromTop: boolean;
}

/** How many groups have each chassis at each priority. */
export class Load {
  readonly #counts = new Map<string, number>();

  of(chassis: string, priority: number): number {
    return this.#counts.get(`${priority} ${chassis}`) ?? 0;
  }

  add(chassis: string, priority: number, count: number): void {
    this.#counts.set(`${priority} ${chassis}`, this.of(chassis, priority) + count);
  }
}

/** A live one first, then one in a zone that the group lacks, then the least loaded, then any. */
function next(rest: Agent[], chosen: Agent[], priority: number, load: Load): Agent | undefined {
  const covered = new Set(chosen.flatMap((chassis) => chassis.zones));
  const scored = rest.map((chassis) => ({
    chassis,
    dead: Number(!chassis.alive),
    repeats: Number(chosen.length > 0 && chassis.zones.every((zone) => covered.has(zone))),
    busy: load.of(chassis.uuid, priority) + Math.random(),
  }));
  return scored.sort((a, b) => a.dead - b.dead || a.repeats - b.repeats || a.busy - b.busy)[0]?.chassis;
}

/**
 * The group as it should be, or undefined if it is. Those that may stay keep their order and newcomers go
 * below them, so traffic moves only when its chassis has to go. It keeps `load` up to date.
 */
export function regroup({ held, candidates, fromTop }: Demand, load: Load): Group | undefined {
  const chosen = candidates
    .filter((chassis) => held.has(chassis.uuid))
    .sort((a, b) => Number(held.get(b.uuid)) - Number(held.get(a.uuid)));
  const size = Math.max(chosen.length, Math.min(GROUP_SIZE, candidates.length));
  if (chosen.length === held.size && chosen.length === size) return undefined;
  const top = fromTop ? HIGHEST_PRIORITY : size;
  for (const [chassis, priority] of held) load.add(chassis, priority, -1);
  while (chosen.length < size) {
    const rest = candidates.filter((chassis) => !chosen.includes(chassis));
    const found = next(rest, chosen, top - chosen.length, load);
    if (found) chosen.push(found);
  }
  const group = new Map(chosen.map((chassis, rank) => [chassis.uuid, top - rank]));
  for (const [chassis, priority] of group) load.add(chassis, priority, 1);
  return group;
}

export const isInZones = (chassis: Agent, hints: string[]): boolean =>
  hints.some((zone) => chassis.zones.includes(zone));

/** Upstream's rule for all but a gateway on a physical network: what names no zone goes to chassis in none. */
export const suitsHints = (chassis: Agent, hints: string[]): boolean =>
  hints.length === 0 ? chassis.zones.length === 0 : isInZones(chassis, hints);
