/** Runs of steps that several workflows share. Each leaves out what the node's interfaces only pretend to do. */
import { hasBmc, managesBoot, usesAgent, usesNetboot } from "../drivers/validation.ts";
import type { Node } from "../nodes/store.ts";
import type { NodeStep } from "./stored-work.ts";

export const when = (wanted: boolean, ...steps: NodeStep[]): NodeStep[] => (wanted ? steps : []);

export const powerOff = (node: Node) => when(hasBmc(node), { name: "power", target: "off" });
const powerOn = (node: Node) => when(hasBmc(node), { name: "power", target: "on" });
const netboots = (node: Node) => usesAgent(node) && usesNetboot(node);

export const prepareNetboot = (node: Node) => when(netboots(node), { name: "netboot-set" });
export const clearNetboot = (node: Node) => when(netboots(node), { name: "netboot-clear" });

/** Off and on are separate steps, because either can be repeated safely and a reboot cannot. */
export const bootAgent = (node: Node): NodeStep[] => [
  ...powerOff(node),
  ...when(managesBoot(node), { name: "boot-device", device: "pxe", persistent: false }),
  ...powerOn(node),
  { name: "await-agent" },
];

export const bootDisk = (node: Node): NodeStep[] => [
  ...powerOff(node),
  ...clearNetboot(node),
  ...when(managesBoot(node), { name: "boot-device", device: "disk", persistent: true }),
  ...powerOn(node),
];
