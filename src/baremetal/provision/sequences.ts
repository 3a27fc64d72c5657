/** Runs of steps that several workflows share. Each leaves out what the node's interfaces only pretend to do. */
import type { Env } from "../../env.ts";
import { bootOf } from "../boot/implementations.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import { networkOf } from "../networking/implementations.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import type { NodeStep, NodeWork, Purpose } from "./stored-work.ts";

export const when = (wanted: boolean, ...steps: NodeStep[]): NodeStep[] => (wanted ? steps : []);

export const powerOff = (node: Node) => when(hasBmc(node), { name: "power", target: "off" });
const powerOn = (node: Node) => when(hasBmc(node), { name: "power", target: "on" });

/** Off and on are separate steps, because either can be repeated safely and a reboot cannot. */
export const powerCycle = (node: Node, whileOff: NodeStep[]) => [
  ...powerOff(node),
  ...whileOff,
  ...powerOn(node),
];

const hasTenant = (purpose: Purpose) => purpose !== "cleaning" && purpose !== "inspection";

export async function validateAgentBoot(env: Env, world: World, purpose: Purpose): Promise<void> {
  await bootOf(world.node).validateRamdisk?.(env, world, purpose);
  await networkOf(world.node).validateJoin?.(env, world, purpose);
}

export function bootAgent(world: World, purpose: Purpose): NodeStep[] {
  const [boot, network] = [bootOf(world.node), networkOf(world.node)];
  return [
    ...boot.prepareRamdisk(world, purpose),
    ...powerCycle(world.node, [
      ...when(hasTenant(purpose), ...network.unbindTenant(world)),
      ...network.join(world, purpose),
      ...boot.selectRamdisk(world, purpose),
    ]),
    { name: "await-agent" },
  ];
}

export const rebootAgent = (world: World, purpose: Purpose): NodeStep[] => [
  ...powerCycle(world.node, bootOf(world.node).selectRamdisk(world, purpose)),
  { name: "await-agent" },
];

export const leaveRamdisk = (world: World, purpose: Purpose): NodeStep[] => [
  ...bootOf(world.node).cleanUpRamdisk(world),
  ...networkOf(world.node).leave(world, purpose),
];

export const bootInstance = (world: World, after: Purpose): NodeStep[] =>
  powerCycle(world.node, [
    ...leaveRamdisk(world, after),
    ...bootOf(world.node).prepareInstance(world),
    ...networkOf(world.node).bindTenant(world),
  ]);

/** After a failure. A machine that the work never touched keeps running: a rebuild with a wrong checksum must not stop it. */
export function shutDown(world: World, work: NodeWork, purpose: Purpose): NodeStep[] {
  const touched = work.steps.slice(0, work.at).some((step) => step.name === "power");
  return [
    { name: "cancel" },
    ...when(touched, ...powerOff(world.node)),
    ...leaveRamdisk(world, purpose),
    ...when(touched && hasTenant(purpose), ...networkOf(world.node).unbindTenant(world)),
  ];
}
