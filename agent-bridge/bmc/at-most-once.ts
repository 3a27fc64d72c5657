import { CommandFailure, type Run } from "../handler.ts";

/** For a request that leaves no trace and must not be sent twice. After a crash, the operator decides. */
export async function atMostOnce(run: Run, send: () => Promise<void>): Promise<Record<string, never>> {
  if (run.resumed?.sent) {
    const message =
      "The bridge restarted while it sent this request, which may have arrived. Check the machine before you repeat it.";
    throw new CommandFailure("failed", message);
  }
  await run.checkpoint({ sent: true });
  await send();
  return {};
}
