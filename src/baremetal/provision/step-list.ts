/** Which named steps a work runs, and in what order: the user's, the interfaces' and the agent's, merged. */
import { invalid } from "../../errors.ts";
import { usesAgent } from "../boot/deploy-implementations.ts";
import type { Offer } from "../drivers/contract.ts";
import { implementationOf, isOfferedAnywhere } from "../drivers/implementations.ts";
import type { World } from "../nodes/world.ts";
import { type AgentStep, agentOffer } from "../ramdisk/agent-offers.ts";
import { type ChosenStep, titleOfChosen } from "./chosen-steps.ts";
import { reservedOffer } from "./reserved-steps.ts";
import type { StepKind } from "./stored-work.ts";

/** Among steps of one priority, this is the order. */
const BY_RANK = ["network", "vendor", "power", "management", "firmware", "deploy", "bios", "raid"] as const;
/** The agent runs between `deploy` and `tear_down_agent`. */
const IN_BAND = { lowest: 41, highest: 99 };

export interface Entry extends ChosenStep {
  priority: number;
  offer: Offer;
  /** Its place among the chosen steps. */
  from?: number;
}

export interface Sources {
  kind: StepKind;
  /** Undefined for automated cleaning with no runbook. */
  chosen: ChosenStep[] | undefined;
  /** Undefined until the agent has been asked. */
  agent?: AgentStep[] | undefined;
}

/** Stands for a step that only the agent can know, until it has been asked. */
const undiscovered: Offer = { priorities: {}, needsRamdisk: true, inBand: true, plan: () => [] };

const prioritySetting = ({ settings }: World, kind: StepKind): Record<string, number> =>
  kind === "service" ? {} : settings[`${kind}_step_priorities`];

/** All that the node can do, with default priorities. An interface's step hides the agent's of that name. */
function offered(world: World, { kind, agent = [] }: Sources): Map<string, Entry> {
  const inBand = agent.map((step) => ({
    interface: step.interface,
    step: step.step,
    offer: agentOffer(step, kind),
  }));
  const own = BY_RANK.flatMap((name) =>
    Object.entries(implementationOf(world.node, name).offers ?? {}).map(([step, offer]) => ({
      interface: name,
      step,
      offer,
    })),
  );
  const entries = new Map<string, Entry>();
  for (const each of [...inBand, ...own]) {
    const [title, usual] = [titleOfChosen(each), each.offer.priorities[kind]];
    if (usual !== undefined)
      entries.set(title, { ...each, priority: prioritySetting(world, kind)[title] ?? usual });
  }
  return entries;
}

/** A cleaning that skipped what it was meant to do would hand the last user's data to the next. */
function checkSetting(world: World, kind: StepKind, all: Map<string, Entry>): void {
  const missing = Object.entries(prioritySetting(world, kind))
    .filter(([title, priority]) => priority && !all.has(title) && !isOfferedAnywhere(title, kind))
    .map(([title]) => title);
  if (missing.length === 0) return;
  throw invalid(
    `The agent does not offer ${missing.join(", ")}. Check the setting ${kind}_step_priorities against the node's steps: ${[...all.keys()].join(", ")}.`,
  );
}

function resolve(world: World, { kind, agent }: Sources, all: Map<string, Entry>, chosen: ChosenStep) {
  const reserved = reservedOffer(chosen);
  if (reserved) return { offer: reserved, priority: 0 };
  const found = all.get(titleOfChosen(chosen));
  const isAgents =
    chosen.interface === "deploy" || (chosen.interface === "raid" && world.node.raid_interface === "agent");
  const mayBeInBand = isAgents && usesAgent(world.node);
  if (found && (mayBeInBand || !found.offer.inBand || isAgents)) return found;
  if (mayBeInBand && !agent) return { offer: undiscovered, priority: 0 };
  throw invalid(`node does not support this ${kind} step: ${titleOfChosen(chosen)}`);
}

function byPriority(kind: StepKind, entries: Entry[]): Entry[] {
  // What the agent turns on by itself runs while the agent does, whatever number it gave.
  const place = ({ offer, priority, from }: Entry) =>
    kind === "deploy" && offer.inBand && from === undefined
      ? Math.min(Math.max(priority, IN_BAND.lowest), IN_BAND.highest)
      : priority;
  const ranks: readonly string[] = BY_RANK;
  const rank = (entry: Entry) => ranks.indexOf(entry.interface);
  return entries
    .filter((entry) => entry.priority > 0)
    .sort((one, other) => place(other) - place(one) || rank(one) - rank(other));
}

/** Throws, naming the step, if the node does not have one of the chosen. */
export function listSteps(world: World, sources: Sources): Entry[] {
  const { kind, chosen, agent } = sources;
  const all = offered(world, sources);
  if (agent && (!chosen || kind === "deploy")) checkSetting(world, kind, all);
  if (!chosen) return byPriority(kind, [...all.values()]);

  const picked = chosen.map((step, from): Entry => {
    const { offer, priority } = resolve(world, sources, all, step);
    return { ...step, offer, from, priority: step.priority ?? priority };
  });
  if (kind !== "deploy") return picked.sort((one, other) => (one.order ?? 0) - (other.order ?? 0));
  for (const step of chosen) all.delete(titleOfChosen(step));
  return byPriority(kind, [...all.values(), ...picked]);
}
