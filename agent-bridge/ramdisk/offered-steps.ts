/** Reads the agent's answer to `get_clean_steps` and its siblings. */
import * as v from "valibot";
import type { CommandArgs, CommandResult } from "../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../handler.ts";

const offeredStep = v.object({
  interface: v.string(),
  step: v.string(),
  priority: v.nullish(v.number(), 0),
  reboot_requested: v.nullish(v.boolean(), false),
  abortable: v.nullish(v.boolean(), false),
  argsinfo: v.nullish(v.record(v.string(), v.object({ required: v.nullish(v.boolean(), false) })), {}),
});
/** Steps come grouped by the hardware manager that offers them. */
const stepsByManager = v.optional(v.record(v.string(), v.array(offeredStep)));
const answer = v.object({
  clean_steps: stepsByManager,
  deploy_steps: stepsByManager,
  service_steps: stepsByManager,
  hardware_manager_version: v.optional(v.record(v.string(), v.unknown())),
});

export function readOfferedSteps(
  kind: CommandArgs<"agent.get-steps">["kind"],
  result: unknown,
): CommandResult<"agent.get-steps"> {
  const parsed = v.safeParse(answer, result);
  const offered = parsed.success && parsed.output[`${kind}_steps`];
  if (!offered)
    throw new CommandFailure(
      "failed",
      `The agent's ${kind} steps are malformed. Check its hardware managers.`,
    );
  const steps = Object.values(offered)
    .flat()
    .map(({ reboot_requested, argsinfo, ...step }) => ({
      ...step,
      rebootRequested: reboot_requested,
      arguments: Object.entries(argsinfo).map(([name, { required }]) => ({ name, required })),
    }));
  return { steps, versions: parsed.output.hardware_manager_version };
}
