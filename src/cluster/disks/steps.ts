/** The step lists that other opcodes build on. Each is empty for an instance with no disks. */
import { lineTo } from "../hosts/calling.ts";
import { readInstance } from "../instances/finding.ts";
import { saveInstance } from "../instances/saving.ts";
import type { Instance } from "../instances/store.ts";
import { defineStep, type StepContext, type StepResult } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { areMirrored, type Disk, disksOn } from "./disk-schema.ts";
import {
  awaitingSync,
  createVolumes,
  type Layout,
  leniently,
  lowerVolumes,
  type Raising,
  raise,
  raiseVolumes,
  removeVolumes,
} from "./volume-steps.ts";

type OnNodes = Pick<Instance, "primary_node" | "secondary_node">;

export const layoutOf = ({ primary_node, secondary_node }: OnNodes, disks: Disk[]): Layout => ({
  primary: primary_node,
  secondary: areMirrored(disks) ? secondary_node : null,
  disks,
});

export const nodesOf = ({ primary, secondary }: Layout): string[] =>
  secondary ? [primary, secondary] : [primary];

/** Starts a new mirror from the primary's data. */
export const firstSync = (layout: Layout, waitForSync: boolean): PlannedStep[] => [
  raiseVolumes({ ...layout, side: "secondary", occasion: "first" }),
  raiseVolumes({
    ...layout,
    side: "primary",
    occasion: "first",
    undo: [lowerVolumes({ node: layout.primary, disks: layout.disks })],
  }),
  ...awaitingSync(layout, { once: !waitForSync, failure: "There are some degraded disks for this instance" }),
];

/** They undo themselves, and leave the disks active. The caller records `disks_active`. */
export function creatingDisks(instance: OnNodes, disks: Disk[], { waitForSync = true } = {}): PlannedStep[] {
  if (disks.length === 0) return [];
  const layout = layoutOf(instance, disks);
  const { primary } = layout;
  return [
    ...nodesOf(layout).map((node) => createVolumes({ node, primary, disks, unwiped: node !== primary })),
    ...(layout.secondary ? firstSync(layout, waitForSync) : []),
  ];
}

/** An offline node removes its part when it comes back. */
export function removingDisks(
  instance: OnNodes,
  disks: Disk[],
  { ignoreFailures = false } = {},
): PlannedStep[] {
  if (disks.length === 0) return [];
  return nodesOf(layoutOf(instance, disks)).map((node) =>
    removeVolumes({ node, disks, lenient: ignoreFailures }),
  );
}

const marking =
  (context: StepContext, uuid: string, disks_active: boolean): StepResult["apply"] =>
  async () =>
    saveInstance(await readInstance(context, uuid), { disks_active });

interface Activation extends Raising {
  instance: string;
  lenient?: boolean;
  /** The devices are the opcode's result. */
  listed?: boolean;
}

/** On the node that has that side by then. */
export const activateDisks = defineStep<Activation>({
  name: "disks.activate",
  async run(context, { instance: uuid, lenient, listed, ...how }) {
    const instance = await readInstance(context, uuid);
    const paths = await leniently(context, lenient, raise(context, layoutOf(instance, instance.disks), how));
    if (how.side === "secondary") return {};
    const node = listed ? (await lineTo(context, instance.primary_node)).node.name : undefined;
    return {
      ...(!instance.disks_active && { apply: marking(context, uuid, true) }),
      result: node && paths?.map((path, index) => [node, `disk/${index}`, path]),
    };
  },
});

export const deactivateDisks = defineStep<{ instance: string; side: Raising["side"] }>({
  name: "disks.deactivate",
  async run(context, { instance: uuid, side }) {
    const { disks, ...instance } = await readInstance(context, uuid);
    const node = side === "primary" ? instance.primary_node : instance.secondary_node;
    if (node && areMirrored(disks))
      await context.commandOrLater(node, "disks.deactivate", { disks: disksOn(disks, node) });
    return side === "primary" ? { apply: marking(context, uuid, false) } : {};
  },
});

type WithDisks = Pick<Instance, "uuid" | "disks">;

/** They follow the instance's nodes as they are when each step runs, and keep `disks_active`. */
export function activatingDisks(
  { uuid: instance, disks }: WithDisks,
  { ignoreSecondary = false, ignoreSize = false, listed = false } = {},
): PlannedStep[] {
  if (disks.length === 0) return [];
  const secondary = activateDisks({ instance, side: "secondary", ignoreSize, lenient: ignoreSecondary });
  return [
    ...(areMirrored(disks) ? [secondary] : []),
    activateDisks({ instance, side: "primary", ignoreSize, listed }),
  ];
}

/** The primary goes first: it refuses while the disks are in use, and the mirror then stays whole. */
export function deactivatingDisks({ uuid: instance, disks }: WithDisks): PlannedStep[] {
  if (disks.length === 0) return [];
  const sides = areMirrored(disks) ? (["primary", "secondary"] as const) : (["primary"] as const);
  return sides.map((side) => deactivateDisks({ instance, side }));
}

/** Lets both nodes of a mirrored instance write, for a live migration. `activatingDisks` ends that. */
export function sharingDisks(instance: WithDisks & OnNodes): PlannedStep[] {
  if (!areMirrored(instance.disks)) return [];
  const { uuid } = instance;
  return [
    activateDisks({ instance: uuid, side: "secondary", sharing: "allow" }),
    activateDisks({ instance: uuid, side: "primary", sharing: "allow" }),
    ...awaitingSync(layoutOf(instance, instance.disks), {
      failure: "The disks are degraded, so cannot be shared",
    }),
    activateDisks({ instance: uuid, side: "secondary", sharing: "open" }),
  ];
}
