import type { CommandArgs } from "../../bridges/protocol/commands.ts";
import { conflict, invalid } from "../../errors.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";
import { startWork } from "./progress.ts";
import { when } from "./sequences.ts";

const targets = new Map<string, CommandArgs<"power.set">["target"]>([
  ["power on", "on"],
  ["power off", "off"],
  ["rebooting", "reboot"],
  ["soft power off", "soft-off"],
  ["soft rebooting", "soft-reboot"],
]);

export interface PowerRequest {
  target: string;
  timeoutSeconds?: number | undefined;
}

export async function setPower(draft: Draft, request: PowerRequest): Promise<void> {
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
  if (node.work) throw nodeLocked(draft);
  await validateInterface(draft.context.env, draft, "power");
  draft.set({ target_power_state: target.endsWith("off") ? "power off" : "power on", last_error: null });
  draft.note("baremetal.node.power_set.start", { to_power: request.target });
  startWork(
    draft,
    "power",
    when(hasBmc(node), { name: "power", target, timeoutSeconds: request.timeoutSeconds }),
  );
}
