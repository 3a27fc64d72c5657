/** A host that is also a bare metal node has its power switched through that node, so power sync keeps it so. */
import { findMachine, type Machine } from "../../baremetal/interface.ts";
import type { Power } from "../../bridges/protocol/commands.ts";
import { sleep } from "../../time.ts";
import { NotYet } from "../../work/driver.ts";
import { readCluster } from "../config/founding.ts";
import { saveNode } from "../config/saving.ts";
import { execFailed } from "../conventions/errors.ts";
import { type Changes, together } from "../conventions/record.ts";
import { lineTo } from "../hosts/calling.ts";
import { defineStep, type StepContext, type StepMaker } from "../jobs/step.ts";
import { passTitle } from "../nodes/roles.ts";
import { nodes } from "../nodes/store.ts";

/** No report tells a job that a machine's work has ended, so it looks, soon at first. */
const LOOK_AFTER_MS = [50, 100, 200, 400, 800];

async function whenIdle(context: StepContext, name: string): Promise<Machine> {
  for (const ms of LOOK_AFTER_MS) {
    const machine = await findMachine(context, name);
    if (!machine.isBusy) return machine;
    await sleep(ms);
  }
  throw new NotYet();
}

/** Even if it had been brought back meanwhile. */
async function fenced(context: StepContext, uuid: string): Promise<Changes> {
  const all = await context.db.get(nodes.all());
  const node = all.find((each) => each.uuid === uuid);
  if (!node) return {};
  const values = { powered: false, offline: true, drained: false, master_candidate: false };
  const after = all.map((each) => (each === node ? { ...node, ...values } : each));
  return together(saveNode(node, values), passTitle(await readCluster(context), after));
}

async function powered(context: StepContext, uuid: string): Promise<Changes> {
  const { node } = await lineTo(context, uuid);
  return node.powered ? {} : saveNode(node, { powered: true });
}

interface Switch {
  node: string;
  machine: string;
  power: Power;
  /** It is to stay off, so the node is marked offline and not powered. */
  fences?: boolean;
  /** The machine has been told, and this run only confirms it. */
  isTold?: boolean;
}

/** It ends only on a reading from the BMC, with the bare metal node's record in agreement. */
export const switchMachine: StepMaker<Switch> = defineStep<Switch>({
  name: "machine.switch",
  async run(context, args) {
    const { node, power, machine: name } = args;
    const machine = await whenIdle(context, name);
    const reading = await machine.read();
    if (reading.status !== "done") {
      const cause = reading.status === "failed" ? reading.message : "It did not answer.";
      throw execFailed(`Cannot read the power of the bare metal node ${name}: ${cause}`);
    }
    if (reading.value.power === power && machine.power === power) {
      context.log(`* the BMC of ${name} confirms that it is ${power}`);
      if (power === "on") return { apply: () => powered(context, node) };
      return args.fences ? { apply: () => fenced(context, node) } : {};
    }
    if (args.isTold)
      throw execFailed(
        `The bare metal node ${name} did not power ${power}. ${machine.lastError ?? "Check its BMC."}`,
      );
    await machine.switchTo(power).catch(async (error) => {
      // The failovers of one host all fence it at once.
      throw (await findMachine(context, name)).isBusy ? new NotYet() : error;
    });
    return { discovered: [switchMachine({ ...args, isTold: true })] };
  },
});
