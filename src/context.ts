import { Database } from "./db/database.ts";
import type { Env } from "./env.ts";

/** Who asked for a change, as the change log records it. */
export interface Origin {
  requestId: string;
  /** A user's id, or `bridge:<name>`. Null for Rackwire's own work. */
  actor: string | null;
  /** The project that the actor was signed in to. */
  project?: string | null | undefined;
}

/** What the rules may use during one invocation: a request, an alarm or a call to an object. */
export interface Context extends Origin {
  env: Env;
  db: Database;
  /** Lets work that nobody waits for finish after the answer. */
  defer(work: Promise<unknown>): void;
}

interface Lifetime {
  waitUntil(work: Promise<unknown>): void;
}

export const newRequestId = (): string => `req-${crypto.randomUUID()}`;

export function createContext(
  env: Env,
  lifetime: Lifetime,
  origin: Origin = { requestId: newRequestId(), actor: null },
): Context {
  return {
    requestId: origin.requestId,
    actor: origin.actor,
    project: origin.project,
    env,
    db: new Database(env.DB),
    defer: (work) => lifetime.waitUntil(work.catch((error) => logFault(origin.requestId, error))),
  };
}

/** For errors that nobody expected. Nothing here puts a request's values into an error's message. */
export function logFault(requestId: string, error: unknown): void {
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  console.error(JSON.stringify({ level: "error", request_id: requestId, message: detail }));
}
