/** Brings an offline node back. It first gets the commands that it missed, so that it runs nothing that has left it. */
import { eq } from "drizzle-orm";
import type { HostCommandName } from "../../bridges/protocol/commands.ts";
import { readCluster } from "../config/founding.ts";
import { saveNode } from "../config/saving.ts";
import { execFailed, OpError, wrongState } from "../conventions/errors.ts";
import { together } from "../conventions/record.ts";
import { type HostArgs, lineTo } from "../hosts/calling.ts";
import { chores } from "../hosts/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { defineStep, type StepMaker } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { passTitle } from "./roles.ts";
import { type Node, nodes } from "./store.ts";

export const nodeLock = ({ name }: Node) => `node/${name}`;

interface Catching {
  node: string;
  /** A command that fails is given up. */
  force: boolean;
}

/** Runs the oldest chore, and then itself again. */
export const catchUp: StepMaker<Catching> = defineStep<Catching>({
  name: "node.catch-up",
  async run(context, args) {
    const [chore] = await context.db.get(chores.all(eq(chores.table.node, args.node)));
    if (!chore) return {};
    // `commandOrLater` stored a command's name with its own arguments.
    const [name, given] = [chore.command, chore.args] as [HostCommandName, HostArgs<HostCommandName>];
    try {
      await context.command(args.node, name, given, { evenIfOffline: true });
    } catch (error) {
      if (!(error instanceof OpError)) throw error;
      const { bridge } = await lineTo(context, args.node);
      if (!bridge?.connected) throw error;
      if (!args.force)
        throw execFailed(
          `${name}, which the node had missed, failed. Pass force to give it up. ${error.message}`,
        );
      context.log(` - WARNING: Gave up ${name}, which the node had missed. ${error.message}`);
    }
    return { apply: () => ({ writes: chores.remove(chore) }), discovered: [catchUp(args)] };
  },
});

export const setOnline = defineStep<{ node: string; revision: number; values: Partial<Node> }>({
  name: "node.set-online",
  run: async (context, { node: uuid, revision, values }) => ({
    async apply() {
      const all = await context.db.get(nodes.all());
      const node = all.find((each) => each.uuid === uuid);
      // It may have been set offline again, or fenced, and a failover may rely on that.
      if (node?.revision !== revision) throw execFailed("The node was changed meanwhile, and stays offline");
      const after = all.map((each) => (each === node ? { ...node, ...values } : each));
      return together(saveNode(node, values), passTitle(await readCluster(context), after));
    },
  }),
});

export async function bringingBack(
  context: PlanContext,
  node: Node,
  values: Partial<Node>,
  force: boolean,
): Promise<PlannedStep[]> {
  context.lock(nodeLock(node));
  if (!values.powered)
    throw wrongState(`Node ${node.name} needs to be turned on before its offline status can be reset`);
  const { bridge } = await lineTo(context, node.uuid);
  if (!bridge?.connected)
    throw wrongState(
      `Node ${node.name} is being de-offlined but fails to report its version: its bridge is not connected`,
    );
  const catching = catchUp({ node: node.uuid, force });
  // Another job may leave a chore up to the moment that the node is back.
  return [catching, setOnline({ node: node.uuid, revision: node.revision, values }), catching];
}
