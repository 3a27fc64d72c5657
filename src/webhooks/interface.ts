import type { Context } from "../context.ts";

/** The Feed object calls it once the change log has grown. */
export async function wakeWebhooks(_context: Context): Promise<void> {}

/** The sweep calls it. */
export async function tendWebhooks(_context: Context): Promise<void> {}
