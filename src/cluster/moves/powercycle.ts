/** The last resort for a host that hangs, so it waits for no other job. */
import { eq, sql } from "drizzle-orm";
import { findMachine } from "../../baremetal/interface.ts";
import { wrongInput, wrongState } from "../conventions/errors.ts";
import { flag, namesNode } from "../conventions/scalars.ts";
import { stopGuest } from "../guests/steps.ts";
import { requireReachable } from "../hosts/calling.ts";
import { hosts, sightingsWhere } from "../hosts/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { findNode } from "../nodes/finding.ts";
import type { Node } from "../nodes/store.ts";
import { switchMachine } from "./fencing.ts";

/** All that a power cycle does to a host with only the `fake` hypervisor is to end its guests. */
async function pretend(context: PlanContext, { uuid: node, name }: Node) {
  const [host, guests] = await context.db.read(
    hosts.one(eq(hosts.table.node, node)),
    sightingsWhere(sql`node = ${node} and state != 'stopped'`),
  );
  if (!host?.facts?.hypervisors.every((each) => each === "fake"))
    throw wrongState(`Node ${name} has no BMC to power it through. Set machine in its bridge's config`);
  await requireReachable(context, node);
  return guests.map(({ uuid }) => stopGuest({ instance: uuid, node, timeoutSeconds: 0 }));
}

export const powercycleNode = defineOpcode({
  id: "OP_NODE_POWERCYCLE",
  about: "node_name",
  params: { ...namesNode, force: flag(false) },
  async plan(context, params) {
    const node = await findNode(context, params.node_name);
    const { uuid, name, machine } = node;
    if (uuid === context.cluster.master && !params.force)
      throw wrongInput("The node is the master and the force parameter was not set");
    const result = `Node ${name} has been power-cycled`;
    if (!machine) return { steps: await pretend(context, node), result };
    await findMachine(context, machine);
    // Off and on are steps of their own, because either can be repeated safely and a reboot cannot.
    return {
      steps: (["off", "on"] as const).map((power) => switchMachine({ node: uuid, machine, power })),
      result,
    };
  },
});
