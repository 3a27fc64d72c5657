import { unsupportedInterface } from "../drivers/hardware-types.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";

/**
 * For an operation that upstream accepts first and runs later. When the driver cannot do it, clients
 * learn so from `last_error`, so that is where it is told.
 */
export async function failUnsupported(
  draft: Draft,
  { operation, attempt }: { operation: string; attempt: string },
) {
  if (draft.node.work) throw nodeLocked(draft);
  await validateInterface(draft.context.env, draft, "management");
  draft.recordError(
    "management",
    `Failed to ${attempt}: ${unsupportedInterface(draft.node.driver, operation).message}`,
  );
  draft.note("rackwire.node.operation.error", { operation });
}
