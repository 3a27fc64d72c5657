/** Which nodes an instance has before, during and after a move. */
import { type Changes, together } from "../conventions/record.ts";
import { readInstance } from "../instances/finding.ts";
import { saveInstance } from "../instances/saving.ts";
import type { Instance } from "../instances/store.ts";
import type { JobContext } from "../jobs/opcode.ts";
import { defineStep } from "../jobs/step.ts";
import { followNics } from "../nics/ports.ts";

/** While `target_node` is set, the guest takes room on both nodes, and the watcher ends it on neither. */
export type Home = Pick<Instance, "primary_node" | "secondary_node" | "target_node">;

export const homeOf = ({ primary_node, secondary_node }: Instance): Home => ({
  primary_node,
  secondary_node,
  target_node: null,
});

/** The nodes of a mirrored instance change places. */
export const homeOn = ({ primary_node, secondary_node }: Instance, target: string): Home => ({
  primary_node: target,
  secondary_node: secondary_node && primary_node,
  target_node: null,
});

/** Its Neutron ports follow. */
export const saveHome = async (
  context: JobContext,
  instance: Instance,
  home: Partial<Home>,
): Promise<Changes> => {
  const after = { ...instance, ...home };
  const action = after.primary_node === instance.primary_node ? "update" : "move";
  return together(saveInstance(instance, home, action), await followNics(context, after));
};

/** No later failure takes it back. */
export const rehome = defineStep<{ instance: string; home: Home }>({
  name: "move.rehome",
  run: async (context, { instance, home }) => ({
    apply: async () => saveHome(context, await readInstance(context, instance), home),
    undo: [],
  }),
});
