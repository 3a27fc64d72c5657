/** The steps that an agent says it has, in the form in which an interface offers its own. */
import type { CommandResult } from "../../bridges/protocol/commands.ts";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { bootOf } from "../boot/implementations.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import type { Offer } from "../drivers/contract.ts";
import { PURPOSES, rebootAgent, when } from "../provision/sequences.ts";
import type { StepKind } from "../provision/stored-work.ts";

export type AgentStep = CommandResult<"agent.get-steps">["steps"][number];

/** The steps of the agent's own hardware manager, none of which restarts the machine. */
export const isGenericStep = (step: string): boolean =>
  /^(erase_|burnin_|(create|delete|apply)_configuration$|clean_uefi_nvram$|inject_files$|write_image$|execute_bootc_install$)/.test(
    step,
  );

function checkArguments({ arguments: known = [] }: AgentStep, args: JsonObject): void {
  const unexpected = Object.keys(args).filter((given) => !known.some(({ name }) => name === given));
  if (unexpected.length > 0) throw invalid(`it has these unexpected arguments: ${unexpected.join(", ")}`);
  const missing = known.filter(({ name, required }) => required && !Object.hasOwn(args, name));
  if (missing.length > 0)
    throw invalid(`it is missing these required arguments: ${missing.map(({ name }) => name).join(", ")}`);
}

export function agentOffer(told: AgentStep, kind: StepKind): Offer {
  const { interface: owner, step, priority, abortable } = told;
  return {
    priorities: { [kind]: priority },
    abortable,
    needsRamdisk: true,
    inBand: true,
    plan(args, world) {
      checkArguments(told, args);
      return [
        // The boot device was set for one boot. Should the step restart the machine, the agent must come back.
        ...when(!isGenericStep(step), ...bootOf(world.node).selectRamdisk(world, PURPOSES[kind])),
        { name: "agent-step", kind, interface: owner, step, priority, abortable },
        ...when(told.rebootRequested && hasBmc(world.node), ...rebootAgent(world, PURPOSES[kind])),
      ];
    },
  };
}
