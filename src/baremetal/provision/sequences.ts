/** Runs of steps that several workflows share. Each leaves out what the node's interfaces only pretend to do. */
import type { Env } from "../../env.ts";
import { bootOf } from "../boot/implementations.ts";
import { cleanUpLeftovers } from "../boot/leftovers.ts";
import { hasInstanceScript } from "../boot/steps.ts";
import { isForInstance } from "../networking/agent-networks.ts";
import { networkOf } from "../networking/implementations.ts";
import type { World } from "../nodes/world.ts";
import { usesFastTrack } from "../ramdisk/session.ts";
import { powerCycle, powerOff, resetInstead, when } from "./power-sequences.ts";
import type { NodeStep, NodeWork, Purpose, WorkKind } from "./stored-work.ts";

export * from "./power-sequences.ts";

export const PURPOSES = {
  deploy: "provisioning",
  clean: "cleaning",
  "manual-clean": "cleaning",
  service: "servicing",
  rescue: "rescuing",
  inspect: "inspection",
} as const;

export function purposeOf(work: Pick<NodeWork, "kind"> | null): Purpose {
  const purposes: Partial<Record<WorkKind, Purpose>> = PURPOSES;
  return (work && purposes[work.kind]) ?? "provisioning";
}

export async function validateAgentBoot(env: Env, world: World, purpose: Purpose): Promise<void> {
  await bootOf(world.node).validateRamdisk?.(env, world, purpose);
  await networkOf(world.node).validateJoin?.(env, world, purpose);
}

export function bootAgent(world: World, purpose: Purpose): NodeStep[] {
  const { node } = world;
  const [boot, network] = [bootOf(node), networkOf(node)];
  const rewire = [
    ...when(isForInstance(purpose), ...network.unbindTenant(world)),
    ...network.join(world, purpose),
  ];
  const mayBeUp = node.agent !== null && usesFastTrack(world) && purpose !== "inspection";
  return [
    ...boot.prepareRamdisk(world, purpose),
    ...when(mayBeUp, ...rewire, { name: "reuse-agent" }),
    ...when(!mayBeUp, ...powerCycle(world, [...rewire, ...boot.selectRamdisk(world, purpose)])),
    { name: "await-agent" },
  ];
}

export const rebootAgent = (world: World, purpose: Purpose): NodeStep[] => [
  ...powerCycle(world, bootOf(world.node).selectRamdisk(world, purpose)),
  { name: "await-agent" },
];

const flush = ({ settings }: World): NodeStep[] => [
  ...when(settings.collect_ramdisk_logs === "always", { name: "collect-logs" }),
  { name: "sync" },
];

/** Before a tenant's network. An agent that cannot be powered off must not be reachable from there. */
export const finishAgent = (world: World) => [
  ...flush(world),
  ...when(world.node.disable_power_off, { name: "lock-down" }),
];

export const leaveRamdisk = (world: World, purpose: Purpose): NodeStep[] => [
  ...bootOf(world.node).cleanUpRamdisk(world),
  ...cleanUpLeftovers(world),
  ...networkOf(world.node).leave(world, purpose),
];

/** The end of a cleaning or an inspection. With fast track the agent stays up for the next work. */
export const releaseRamdisk = (world: World, purpose: Purpose): NodeStep[] => [
  ...flush(world),
  ...when(!usesFastTrack(world), ...powerOff(world)),
  ...leaveRamdisk(world, purpose),
  ...when(!usesFastTrack(world), ...resetInstead(world)),
];

export const switchToInstance = (world: World, after: Purpose): NodeStep[] => [
  ...leaveRamdisk(world, after),
  ...bootOf(world.node).prepareInstance(world),
  ...networkOf(world.node).bindTenant(world),
];

export const bootInstance = (world: World, after: Purpose): NodeStep[] => [
  ...powerCycle(world, switchToInstance(world, after)),
  { name: "mark-stranded", stranded: false },
];

/** Upstream's key: a servicing that failed has left the machine out of its instance. */
export const isStranded = ({ node }: World): boolean =>
  node.driver_internal_info.agent_start_attempted === true;

/** The first steps after a failure. */
export const stopCommands = ({ node, settings }: World, work: NodeWork): NodeStep[] => [
  { name: "cancel" },
  ...when(Boolean(node.agent?.callback) && !work.aborted && settings.collect_ramdisk_logs !== "never", {
    name: "collect-logs",
  }),
];

export const bootsAgent = ({ steps }: Pick<NodeWork, "steps">) =>
  steps.some(({ name }) => name === "await-agent");

/** Whether the work has taken the machine over. If the step that does so failed, an instance may still run on it. */
export const hasTouched = (work: NodeWork): boolean =>
  work.steps.slice(0, work.at).some(({ name }) => name === "power" || name === "reuse-agent");

const SETS_BOOT: NodeStep["name"][] = ["netboot-set", "netboot-instance", "media-plan"];

/** In place of `leaveRamdisk`, for a machine that was never touched: an instance on no disk must still boot. */
function leaveUntouched(world: World, work: NodeWork, purpose: Purpose): NodeStep[] {
  const { node } = world;
  // The step that failed may have taken effect, but that is no reason to give up an instance's script.
  const ran = work.steps.slice(0, hasInstanceScript(node) ? work.at : work.at + 1);
  if (!ran.some(({ name }) => SETS_BOOT.includes(name))) return networkOf(node).leave(world, purpose);
  // Only a rescue still knows what the instance boots.
  const instance = purpose === "rescuing" ? bootOf(node).prepareInstance(world) : [];
  return [...leaveRamdisk(world, purpose), ...instance.filter(({ name }) => name === "netboot-instance")];
}

/** After a failure. A machine that the work never touched keeps running: a rebuild with a wrong checksum must not stop it. */
export function shutDown(world: World, work: NodeWork, purpose: Purpose): NodeStep[] {
  const touched = hasTouched(work);
  return [
    ...stopCommands(world, work),
    ...when(touched, ...powerOff(world)),
    ...(touched ? leaveRamdisk(world, purpose) : leaveUntouched(world, work, purpose)),
    ...when(touched && isForInstance(purpose), ...networkOf(world.node).unbindTenant(world)),
    ...when(touched, ...resetInstead(world)),
  ];
}
