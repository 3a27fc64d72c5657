import { wrongState } from "../conventions/errors.ts";
import { lineTo } from "../hosts/calling.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import type { Instance } from "./store.ts";

type AdminState = Instance["admin_state"];

export const ONLINE: AdminState[] = ["down", "up"];
export const NOT_RUNNING: AdminState[] = ["down", "offline"];

/** Unless `up` is among the states, the host is asked too. */
export async function requireState(
  context: PlanContext,
  instance: Instance,
  states: AdminState[],
  why = `can't use instance from outside ${states.join(", ")} states`,
): Promise<void> {
  const { uuid, name, admin_state, primary_node } = instance;
  if (!states.includes(admin_state))
    throw wrongState(`Instance '${name}' is marked to be ${admin_state}, ${why}`);
  if (states.includes("up")) return;
  if ((await lineTo(context, primary_node)).node.offline) {
    context.log(" - WARNING: Primary node offline, ignoring check that instance is down");
    return;
  }
  const { state } = await context.ask(primary_node, "guests.look", { uuid });
  if (state === "running" || state === "paused") throw wrongState(`Instance ${name} is running, ${why}`);
}
