/**
 * Turns named steps into stored ones. Work that boots the agent is planned twice: at its start, which finds
 * most mistakes before a machine is touched, and again once the agent has told its own steps.
 */
import { ApiError, invalid } from "../../errors.ts";
import { deployOf, usesAgent } from "../boot/deploy-implementations.ts";
import { refreshRecord } from "../drivers/implementations.ts";
import type { World } from "../nodes/world.ts";
import type { AgentStep } from "../ramdisk/agent-offers.ts";
import { type ChosenStep, CORE_STEP, titleOfChosen } from "./chosen-steps.ts";
import { shownArguments } from "./given-arguments.ts";
import { reservedOffer } from "./reserved-steps.ts";
import {
  bootAgent,
  bootInstance,
  finishAgent,
  isStranded,
  PURPOSES,
  powerOff,
  releaseRamdisk,
  when,
} from "./sequences.ts";
import { type Entry, listSteps, type Sources } from "./step-list.ts";
import type { ListedStep, NodeStep, StepKind } from "./stored-work.ts";

export interface StepPlan {
  steps: NodeStep[];
  listed: ListedStep[];
}

const LAST_WITH_AGENT = "deploy.tear_down_agent";
const FIRST_FOR_TENANT = "deploy.switch_to_tenant_network";

function list(entry: Entry, inRamdisk: boolean): ListedStep {
  const { offer, from: _from, args, ...named } = entry;
  const shown = {
    ...named,
    abortable: offer.abortable ?? false,
    ...(args && { args: shownArguments(args) }),
  };
  return { shown, inRamdisk };
}

function expand(world: World, kind: StepKind, entry: Entry, of: number): NodeStep[] {
  try {
    return entry.offer.plan(entry.args ?? {}, world, kind).map((step) => ({ ...step, of, from: entry.from }));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    throw invalid(`${kind} step ${titleOfChosen(entry)}: ${error.message}`);
  }
}

const planEach = (world: World, kind: StepKind, entries: Entry[], inRamdisk: boolean): StepPlan => ({
  listed: entries.map((entry) => list(entry, inRamdisk)),
  steps: entries.flatMap((entry, of) => expand(world, kind, entry, of)),
});

/** With the agent's steps known, only what follows the core step is left. */
function planDeployment(world: World, sources: Sources): StepPlan {
  const entries = listSteps(world, sources);
  if (entries.length === 0) throw invalid(`no deploy step is left with ${CORE_STEP} turned off`);
  const titles = entries.map(titleOfChosen);
  const [core, last] = [titles.indexOf(CORE_STEP), titles.indexOf(LAST_WITH_AGENT)];
  const plan: StepPlan = {
    listed: [],
    steps: sources.agent ? [] : (deployOf(world.node).prepare?.(world) ?? []),
  };
  let booted = false;
  for (const [of, entry] of entries.entries()) {
    const { inBand } = entry.offer;
    const needsRamdisk = entry.offer.needsRamdisk || entry.offer.prefersRamdisk?.includes("deploy");
    const wantsBoot: boolean = Boolean(
      needsRamdisk && !inBand && !booted && of < core && usesAgent(world.node),
    );
    booted ||= wantsBoot || (of === core && usesAgent(world.node));
    if (of === (deployOf(world.node).deploysWithoutAgent ? core : last)) booted = false;
    if (inBand && (!booted || of < core)) {
      throw invalid(
        `deploy step ${titles[of]} needs the agent, so it needs a priority from 41 to 99, and ${CORE_STEP} turned on`,
      );
    }
    // A restart here must neither start the instance on the provisioning network, nor leave the agent on for the tenant's.
    const isBetween =
      last >= 0 && last < of && of < titles.indexOf(FIRST_FOR_TENANT) && !reservedOffer(entry);
    plan.listed.push(list(entry, booted || (isBetween && !world.node.disable_power_off)));
    if (sources.agent && of <= core) continue;
    plan.steps.push(
      ...(wantsBoot ? bootAgent(world, "provisioning") : []),
      ...expand(world, "deploy", entry, of),
      ...when(isBetween, ...powerOff(world).map((step) => ({ ...step, of }))),
    );
  }
  return plan;
}

function needsAgent(world: World, kind: StepKind, entries: Entry[], automatic: boolean): boolean {
  if (!usesAgent(world.node)) return false;
  if (automatic || entries.some(({ offer }) => offer.needsRamdisk || offer.prefersRamdisk?.includes(kind)))
    return true;
  // As upstream: a cleaning of nothing but pauses and power is a way to reach the ramdisk.
  return kind === "clean" && entries.every(reservedOffer);
}

/** Throws if a step or its arguments are wrong. */
export function planSteps(
  world: World,
  kind: StepKind,
  chosen?: ChosenStep[],
  disableRamdisk = false,
): StepPlan {
  if (kind === "deploy") return planDeployment(world, { kind, chosen: chosen ?? [] });
  const entries = listSteps(world, { kind, chosen });
  const withAgent = !disableRamdisk && needsAgent(world, kind, entries, !chosen);
  const needy = entries.find(
    ({ offer }) => (disableRamdisk && offer.needsRamdisk) || (offer.inBand && !withAgent),
  );
  if (needy) throw invalid(`${kind} step ${titleOfChosen(needy)} requires booting a ramdisk`);
  const { listed, steps } = planEach(world, kind, entries, withAgent);
  if (withAgent) return { listed, steps: [...bootAgent(world, PURPOSES[kind]), { name: "discover", kind }] };
  const stranded = kind === "service" && isStranded(world);
  return {
    listed,
    steps: [...steps, ...refreshRecord(world), ...when(stranded, ...bootInstance(world, "servicing"))],
  };
}

/** The rest of the work, from the moment when the agent has told its steps. */
export function planWithAgent(
  world: World,
  kind: StepKind,
  chosen: ChosenStep[] | undefined,
  agent: AgentStep[],
): StepPlan {
  if (kind === "deploy") return planDeployment(world, { kind, chosen: chosen ?? [], agent });
  const { listed, steps } = planEach(world, kind, listSteps(world, { kind, chosen, agent }), true);
  if (listed.length === 0) {
    throw invalid(
      "No clean step is enabled. Check the setting clean_step_priorities and the ramdisk, or turn automated_clean off.",
    );
  }
  const ending =
    kind === "clean"
      ? releaseRamdisk(world, "cleaning")
      : [...finishAgent(world), ...bootInstance(world, "servicing")];
  return { listed, steps: [...steps, ...refreshRecord(world), ...ending] };
}

/** A parent's step, on one of its children. */
export function planForParent(world: World, kind: StepKind, chosen: ChosenStep): StepPlan {
  const entries = listSteps(world, { kind, chosen: [chosen] });
  if (entries.some(({ offer }) => offer.inBand))
    throw invalid(`${titleOfChosen(chosen)} needs an agent on the child node`);
  const { listed, steps } = planEach(world, kind, entries, false);
  return { listed, steps: [...steps, ...refreshRecord(world)] };
}
