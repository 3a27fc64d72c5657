/** The request that the running command is for. Whatever the command calls can name it, with no argument for it. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { Command } from "../src/bridges/protocol/tunnel.ts";

/** Named as in the Worker's log, so that one search finds both. */
interface Trace {
  request_id: string | undefined;
  global_request_id: string | undefined;
  command_id: string;
}

const storage = new AsyncLocalStorage<{ trace: Trace | undefined }>();

export async function traced<Result>(command: Command, work: () => Promise<Result>): Promise<Result> {
  const { requestId: request_id, globalRequestId: global_request_id, id: command_id } = command;
  const held: { trace: Trace | undefined } = { trace: { request_id, global_request_id, command_id } };
  try {
    return await storage.run(held, work);
  } finally {
    // Timers and processes that outlive the command inherit its store, and are no longer its doing.
    held.trace = undefined;
  }
}

export const currentTrace = (): Trace | undefined => storage.getStore()?.trace;

/** For a request to a device. */
export function traceHeaders(): Record<string, string> {
  const id = currentTrace()?.request_id;
  return id ? { "X-OpenStack-Request-ID": id } : {};
}
