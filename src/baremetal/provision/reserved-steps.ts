/** Chosen steps that no interface offers: power, pauses, and whatever is meant for the child nodes. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { integer } from "../conventions/scalars.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import { noArguments, type Offer, offer } from "../drivers/contract.ts";
import type { World } from "../nodes/world.ts";
import { type ChosenStep, type RESERVED_STEPS, reservedName } from "./chosen-steps.ts";
import { childrenOff, parentOn, powerOff } from "./sequences.ts";
import type { NodeStep } from "./stored-work.ts";

const priorities = { clean: 0, deploy: 0, service: 0 };
const seconds = v.optional(v.pipe(integer, v.minValue(0), v.maxValue(86_400)), 0);

const start = (world: World, real: NodeStep): NodeStep[] =>
  hasBmc(world.node) ? [real] : [...parentOn(world), { name: "pretend-power", state: "power on" }];

function stop(world: World): NodeStep[] {
  if (world.node.disable_power_off) throw invalid("the node has disable_power_off set");
  return hasBmc(world.node)
    ? powerOff(world)
    : [...childrenOff(world), { name: "pretend-power", state: "power off" }];
}

const reserved: Record<(typeof RESERVED_STEPS)[number], Offer> = {
  power_on: { priorities, plan: (_args, world) => start(world, { name: "restart", onlyIfOff: true }) },
  reboot: { priorities, plan: (_args, world) => start(world, { name: "restart" }) },
  power_off: { priorities, plan: (_args, world) => stop(world) },
  hold: offer(noArguments, { priorities, abortable: true, plan: () => [{ name: "hold" }] }),
  wait: offer(v.strictObject({ seconds }), {
    priorities,
    abortable: true,
    plan: (args) => [{ name: "wait", ...args }],
  }),
};

const onChildren = ({ step, limit_child_node_execution: only = [] }: ChosenStep): Offer => ({
  priorities,
  plan(_args, { children }, kind) {
    if (step === "hold") throw invalid("a hold cannot be executed on child nodes");
    const chosen = children.filter(({ uuid }) => only.length === 0 || only.includes(uuid));
    return chosen.map(({ uuid }) => ({ name: "child-step", node: uuid, kind }));
  },
});

export function reservedOffer(chosen: ChosenStep): Offer | undefined {
  if (chosen.execute_on_child_nodes) return onChildren(chosen);
  const name = reservedName(chosen);
  return name && reserved[name];
}
