import type { CommandArgs } from "../../bridges/protocol/commands.ts";
import { conflict, invalid } from "../../errors.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";
import { startWork } from "./progress.ts";
import { childrenOff, parentOn, resetInstead, when } from "./sequences.ts";
import type { NodeWork } from "./stored-work.ts";

const targets = new Map<string, CommandArgs<"power.set">["target"]>([
  ["power on", "on"],
  ["power off", "off"],
  ["rebooting", "reboot"],
  ["soft power off", "soft-off"],
  ["soft rebooting", "soft-reboot"],
]);

export const POWER_TARGETS = [...targets.keys()];

export interface PowerRequest {
  target: string;
  timeoutSeconds?: number | undefined;
}

export async function setPower(
  draft: Draft,
  request: PowerRequest,
  more: Partial<NodeWork> = {},
): Promise<void> {
  const { node } = draft;
  const target = targets.get(request.target);
  if (!target || node.provision_state === "cleaning" || node.provision_state === "clean wait") {
    const state = target ? node.provision_state : node.power_state;
    throw invalid(
      `The requested action "${request.target}" can not be performed on node "${node.uuid}" while it is in state "${state}".`,
    );
  }
  if (node.disable_power_off && target.endsWith("off"))
    throw conflict(`Node ${node.uuid} cannot be powered off: it has disable_power_off set.`);
  if (node.disable_power_off && target === "soft-reboot" && hasBmc(node))
    throw conflict(
      `Node ${node.uuid} has disable_power_off set, and a soft reboot powers it off. Use a hard one.`,
    );
  if (node.work) throw nodeLocked(draft);
  await validateInterface(draft.context.env, draft, "power");
  draft.set({ target_power_state: target.endsWith("off") ? "power off" : "power on", last_error: null });
  draft.note("baremetal.node.power_set.start", { to_power: request.target });
  const relatives = target.endsWith("off") ? childrenOff(draft) : parentOn(draft);
  const own = when(hasBmc(node), { name: "power", target, timeoutSeconds: request.timeoutSeconds });
  const isReset = node.disable_power_off && target === "reboot" && hasBmc(node);
  startWork(draft, "power", isReset ? resetInstead(draft) : [...relatives, ...own], more);
}
