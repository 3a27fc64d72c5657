/** Stops a guest on one node and starts it on another. The stop is confirmed, fenced, or taken on the operator's word. */
import { findMachine } from "../../baremetal/interface.ts";
import { OpError, wrongState } from "../conventions/errors.ts";
import { flag, shutdownTimeout } from "../conventions/scalars.ts";
import { requireWholeMirror } from "../disks/health.ts";
import { activatingDisks, deactivatingDisks } from "../disks/steps.ts";
import { sighted, startGuest, stopGuest } from "../guests/steps.ts";
import { type Line, lineTo } from "../hosts/calling.ts";
import { lockInstance } from "../instances/finding.ts";
import type { Instance } from "../instances/store.ts";
import { defineOpcode, type Plan, type PlanContext } from "../jobs/opcode.ts";
import { defineStep, type StepContext, type StepResult } from "../jobs/step.ts";
import type { Node } from "../nodes/store.ts";
import { requireMemory } from "../placement/room.ts";
import { planCleanup } from "./cleanup.ts";
import { switchMachine } from "./fencing.ts";
import { homeOf, homeOn, rehome, saveHome } from "./homes.ts";
import { findTarget, moveParams, requireStartable } from "./target.ts";

interface Manner {
  timeoutSeconds: number;
  /** The operator says that the guest does not run, should its host be unable to. */
  onWord: boolean;
}

interface Halt extends Manner {
  instance: string;
  node: string;
}

/** A lost tunnel alone never cuts the power of a host, whose other guests may be well. */
async function machineToFence(context: PlanContext | StepContext, { machine, offline }: Node) {
  if (!machine) return undefined;
  const { power } = await findMachine(context, machine);
  return offline || power === "off" ? machine : undefined;
}

/** Undefined if the host has not confirmed the stop, and there may be another way. */
async function tryStop(context: StepContext, { node, bridge }: Line, halt: Halt) {
  const { instance: uuid, timeoutSeconds, onWord } = halt;
  const hasOtherWay =
    onWord || (!bridge?.connected || node.offline ? await machineToFence(context, node) : false);
  if (hasOtherWay && !bridge?.connected) return undefined;
  try {
    return await context.command(node.uuid, "guests.stop", { uuid, timeoutSeconds }, { evenIfOffline: true });
  } catch (error) {
    if (!hasOtherWay || !(error instanceof OpError)) throw error;
    context.log(` - WARNING: ${error.message}`);
    return undefined;
  }
}

export const haltGuest = defineStep<Halt>({
  name: "failover.halt",
  timeoutSeconds: ({ timeoutSeconds }) => timeoutSeconds + 600,
  async run(context, halt): Promise<StepResult> {
    const line = await lineTo(context, halt.node);
    const { uuid: node, name, machine, offline } = line.node;
    const seen = await tryStop(context, line, halt);
    if (seen) return sighted(node, seen);
    // A node that is only away gets no chore, which could outlast the guest's return to it. The watcher ends that copy.
    const chore = stopGuest({ instance: halt.instance, node, timeoutSeconds: 0, orLater: true });
    if (machine && !halt.onWord)
      return { discovered: [switchMachine({ node, machine, power: "off", fences: true }), chore] };
    context.log(
      ` - WARNING: Could not shutdown the instance on node ${name}, proceeding anyway; please make sure node ${name} is down`,
    );
    return { discovered: offline ? [chore] : [] };
  },
});

async function requireWayToHalt(context: PlanContext, instance: Instance, onWord: boolean): Promise<void> {
  const { node, bridge } = await lineTo(context, instance.primary_node);
  if (bridge?.connected) return;
  if (!onWord && (await machineToFence(context, node))) return;
  if (!onWord) {
    const fence = node.machine ? "Set the node offline, so that it is fenced. Or make" : "Make";
    throw wrongState(
      `Node ${node.name} cannot confirm that instance ${instance.name} has stopped. ${fence} sure that the node is down, and fail over with ignore_consistency`,
    );
  }
  if (instance.secondary_node && !node.offline)
    throw wrongState(`Node ${node.name} has half of the mirror, and cannot be reached. Set it offline first`);
}

export async function planFailover(
  context: PlanContext,
  instance: Instance,
  target: Node,
  manner: Manner,
): Promise<Plan> {
  const { uuid, name, primary_node: node } = instance;
  const home = homeOn(instance, target.uuid);
  if (instance.forthcoming) return saveHome(context, instance, home);
  const moving = { target_node: target.uuid };
  const starts = instance.admin_state === "up";
  if (starts) await requireMemory(context, { ...instance, ...moving }, `migrating instance ${name}`);
  await requireWayToHalt(context, instance, manner.onWord);
  if (starts) await requireStartable(context, instance, target);
  if (!manner.onWord) await requireWholeMirror(context, instance, target.uuid, "failover");
  context.log(`Failover instance ${name}`);
  const starting = [
    ...activatingDisks(instance, { ignoreSecondary: true }),
    startGuest({ instance: uuid, node: target.uuid }),
  ];
  return {
    ...(await saveHome(context, instance, moving)),
    steps: [
      // The target may still have the copy of an earlier failover, whose memory no longer fits the disks.
      stopGuest({ instance: uuid, node: target.uuid, timeoutSeconds: 0 }),
      haltGuest({ instance: uuid, node, ...manner }),
      ...deactivatingDisks(instance),
      rehome({ instance: uuid, home }),
      ...(starts ? starting : []),
    ],
    undo: [rehome({ instance: uuid, home: homeOf(instance) })],
  };
}

export const failOverInstance = defineOpcode({
  id: "OP_INSTANCE_FAILOVER",
  about: "instance_name",
  params: { ...moveParams, shutdown_timeout: shutdownTimeout, ignore_consistency: flag(false) },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name, "evenForthcoming");
    if (params.cleanup) return planCleanup(context, instance);
    const target = await findTarget(context, instance, params, true);
    const manner = { timeoutSeconds: params.shutdown_timeout, onWord: params.ignore_consistency };
    return planFailover(context, instance, target, manner);
  },
});
