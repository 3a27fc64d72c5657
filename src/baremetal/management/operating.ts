import type { JsonObject } from "../../json.ts";
import { unsupportedInterface } from "../drivers/hardware-types.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";
import { sealChosen } from "../provision/given-arguments.ts";
import { startOperation } from "../provision/progress.ts";
import type { NodeStep } from "../provision/stored-work.ts";

/**
 * `attempt` is as in "change boot_mode to uefi". `unsupported` is upstream's name for what the driver lacks.
 * A stored step is in the clear, so what may be a secret goes in `args`, which are sealed as a chosen step's are.
 */
export type Operation = { interface: "management" | "vendor"; attempt: string } & (
  | { steps: NodeStep[]; args?: JsonObject | undefined }
  | { unsupported: string }
);

/** For what upstream accepts first and runs later. Clients learn from `last_error` that it failed, or cannot be done. */
export async function operate(draft: Draft, operation: Operation): Promise<void> {
  if (draft.node.work) throw nodeLocked(draft);
  await validateInterface(draft.context.env, draft, operation.interface);
  if ("steps" in operation) {
    const { attempt, args } = operation;
    const holder = { env: draft.context.env, node: draft.node };
    const chosen =
      args && (await sealChosen(holder, [{ interface: operation.interface, step: attempt, args }]));
    const steps = operation.steps.map((step) => ({ ...step, from: 0 }));
    return startOperation(draft, attempt, steps, { chosen });
  }
  const { message } = unsupportedInterface(draft.node.driver, operation.unsupported);
  draft.recordError("management", `Failed to ${operation.attempt}: ${message}`);
  draft.note("rackwire.node.operation.error", { operation: operation.unsupported });
}
