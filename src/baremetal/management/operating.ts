import { unsupportedInterface } from "../drivers/hardware-types.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";
import { startOperation } from "../provision/progress.ts";
import type { NodeStep } from "../provision/stored-work.ts";

/** `attempt` is as in "change boot_mode to uefi". `unsupported` is upstream's name for what the driver lacks. */
export type Operation = { interface: "management" | "vendor"; attempt: string } & (
  | { steps: NodeStep[] }
  | { unsupported: string }
);

/** For what upstream accepts first and runs later. Clients learn from `last_error` that it failed, or cannot be done. */
export async function operate(draft: Draft, operation: Operation): Promise<void> {
  if (draft.node.work) throw nodeLocked(draft);
  await validateInterface(draft.context.env, draft, operation.interface);
  if ("steps" in operation) return startOperation(draft, operation.attempt, operation.steps);
  const { message } = unsupportedInterface(draft.node.driver, operation.unsupported);
  draft.recordError("management", `Failed to ${operation.attempt}: ${message}`);
  draft.note("rackwire.node.operation.error", { operation: operation.unsupported });
}
