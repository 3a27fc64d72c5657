import { invalid } from "../../errors.ts";
import { cachingStep, slowBmcStep } from "../management/bmc-step.ts";
import type { StepsOf } from "../provision/steps/step.ts";
import type { NodeStep } from "../provision/stored-work.ts";
import { componentsOfNode, recordComponents } from "./store.ts";
import { givenUpdate, type Origin } from "./updates.ts";

/** How long a version may take to show after its update, unless the user gave a `wait`. */
const SETTLE_SECONDS = 300;

interface Check {
  component?: string | undefined;
  /** The version before the update. */
  previous?: string | undefined;
  settleSeconds: number;
}

/** A stored format: add to it, but change nothing in it. */
export type FirmwareStep =
  | { name: "firmware-cache" }
  | { name: "firmware-update"; origin: Origin; index: number }
  | { name: "firmware-task"; task: string; wait?: number | undefined; check: Check }
  | { name: "firmware-check"; check: Check; confirmed: boolean };

const pause = (seconds: number | undefined): NodeStep[] => (seconds ? [{ name: "wait", seconds }] : []);

export const firmwareSteps: StepsOf<FirmwareStep> = {
  "firmware-cache": cachingStep("firmware.cache_firmware_components", async ({ command, node }, bmc) => {
    if (node.firmware_interface === "no-firmware") return {};
    const { components } = await command("firmware.get", { bmc });
    return { apply: (draft) => draft.writes.push(recordComponents(node.uuid, components)) };
  }),

  "firmware-update": slowBmcStep("firmware.update", async (context, bmc, { origin, index }) => {
    const { url, checksum, component, source, wait } = await givenUpdate(context, origin, index);
    const known = await context.db.get(componentsOfNode(context.node.uuid));
    const previous = known.find((each) => each.component === component)?.current_version;
    const check = { component, previous, settleSeconds: wait || previous === undefined ? 0 : SETTLE_SECONDS };
    const timeoutSeconds = context.settings.bmc_task_timeout_seconds;
    const relay = source === "local";
    const { task, confirmed } = await context.command("firmware.update", {
      bmc,
      url,
      relay,
      checksum,
      timeoutSeconds,
    });
    if (task) return { discovered: [{ name: "restart" }, { name: "firmware-task", task, wait, check }] };
    // A BMC restarts itself. All else runs its new firmware only after a restart of the machine.
    const restart: NodeStep[] = component === "bmc" ? [] : [{ name: "restart" }];
    // A BMC that is restarting could not power the machine, so it is waited for first.
    const answering: NodeStep[] = restart.map(() => ({
      name: "firmware-check",
      check: { settleSeconds: 0 },
      confirmed,
    }));
    return {
      discovered: [...pause(wait), ...answering, ...restart, { name: "firmware-check", check, confirmed }],
    };
  }),

  "firmware-task": slowBmcStep(
    "firmware.await_task",
    async ({ command, settings }, bmc, { task, wait, check }) => {
      const { confirmed } = await command("task.await", {
        bmc,
        task,
        timeoutSeconds: settings.bmc_task_timeout_seconds,
      });
      return { discovered: [...pause(wait), { name: "firmware-check", check, confirmed }] };
    },
  ),

  "firmware-check": slowBmcStep(
    "firmware.check_version",
    async ({ command, settings }, bmc, { check, confirmed }) => {
      const timeoutSeconds = settings.bmc_task_timeout_seconds;
      const settleSeconds = Math.min(check.settleSeconds, timeoutSeconds);
      const { changed } = await command("firmware.await", { bmc, ...check, settleSeconds, timeoutSeconds });
      if (changed || check.previous === undefined) return {};
      const unchanged = `The ${check.component} firmware is still at version ${check.previous}`;
      if (!confirmed)
        throw invalid(
          `${unchanged}, and the BMC has lost the update's task. Check the image and the BMC's log.`,
        );
      return {
        apply: (draft) => draft.record("management", `${unchanged}, though the BMC reported success.`),
      };
    },
  ),
};
