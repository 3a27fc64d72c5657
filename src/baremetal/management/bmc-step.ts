/** The form that the steps of the BIOS, RAID, firmware, management and vendor interfaces share. */
import type { Bmc } from "../../bridges/protocol/commands.ts";
import { ApiError } from "../../errors.ts";
import { bmcOf } from "../drivers/bmc-access.ts";
import { BRIEF_STEP_SECONDS, type Step, type StepContext, type StepResult } from "../provision/steps/step.ts";

type Run<Planned> = (context: StepContext, bmc: Bmc, planned: Planned) => Promise<StepResult>;

/** `title` is as in `bios.factory_reset`. */
export function bmcStep<Planned>(title: string, run: Run<Planned>): Step<Planned> {
  const [name = "", step = ""] = title.split(".");
  return {
    label: () => ({ interface: name, step, abortable: false }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice: "Check the BMC, its job queue, and the bridge's log.",
    run: async (context, planned) => run(context, await bmcOf(context.env, context.node), planned),
  };
}

/** Its command gets `bmc_task_timeout_seconds` for each of its few waits, and then says what it waited for. */
export const slowBmcStep = <Planned>(title: string, run: Run<Planned>): Step<Planned> => ({
  ...bmcStep(title, run),
  timeoutSeconds: (settings) => 2 * settings.bmc_task_timeout_seconds + BRIEF_STEP_SECONDS,
  enters: "wait",
});

/** It reads the hardware into the record. A BMC or a bridge that cannot tell leaves the record as it was. */
export const cachingStep = <Planned>(title: string, run: Run<Planned>): Step<Planned> =>
  bmcStep(title, (context, bmc, planned: Planned) =>
    run(context, bmc, planned).catch((error): StepResult => {
      if (!(error instanceof ApiError)) throw error;
      return {
        apply: (draft) => draft.record("management", `${title} was skipped: ${error.message}`),
      };
    }),
  );
