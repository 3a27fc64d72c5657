/** The runs of steps that switch a machine, with its parent and its children. */
import { toBoolean } from "../conventions/scalars.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import type { World } from "../nodes/world.ts";
import type { NodeStep } from "./stored-work.ts";

export const when = (wanted: boolean, ...steps: NodeStep[]): NodeStep[] => (wanted ? steps : []);

/** A child that draws its power from its parent goes off before it, and on after it. */
export const childrenOff = ({ children }: World): NodeStep[] =>
  children
    .filter((child) => !child.hasOwnSupply)
    .map(({ uuid }) => ({ name: "relative-power", node: uuid, state: "power off" }));

export const parentOn = ({ node }: World): NodeStep[] =>
  node.parent_node && !toBoolean(node.driver_info.has_dedicated_power_supply)
    ? [{ name: "relative-power", node: node.parent_node, state: "power on" }]
    : [];

/** Nothing for a node with `disable_power_off`. */
export const powerOff = (world: World) =>
  when(hasBmc(world.node) && !world.node.disable_power_off, ...childrenOff(world), {
    name: "power",
    target: "off",
  });

export const powerOn = (world: World) =>
  when(hasBmc(world.node), ...parentOn(world), { name: "power", target: "on" });

/** What stands in for a power-off on a node with `disable_power_off`. The next agent may call before it ends. */
export const resetInstead = (world: World) =>
  when(
    hasBmc(world.node) && world.node.disable_power_off,
    ...parentOn(world),
    { name: "forget-agent" },
    { name: "power", target: "reset" },
  );

/** Follows `powerOff`. */
export const startAfresh = (world: World) =>
  world.node.disable_power_off ? resetInstead(world) : powerOn(world);

/** Off and on are separate steps, because either can be repeated safely and a reboot cannot. */
export const powerCycle = (world: World, whileOff: NodeStep[]) => [
  ...powerOff(world),
  ...whileOff,
  ...startAfresh(world),
];
