import { Database } from "./db/database.ts";
import type { Env } from "./env.ts";
import { log, type RequestIds } from "./log.ts";

/** Who asked for a change, as the change log records it. */
export interface Origin extends RequestIds {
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

export interface Lifetime {
  waitUntil(work: Promise<unknown>): void;
}

export const newRequestId = (): string => `req-${crypto.randomUUID()}`;

/** Only the origin of a context, to be stored or sent. */
export const originOf = ({ requestId, globalRequestId, actor, project }: Origin): Origin => ({
  requestId,
  globalRequestId,
  actor,
  project,
});

export function createContext(
  env: Env,
  lifetime: Lifetime,
  origin: Origin = { requestId: newRequestId(), actor: null },
): Context {
  return {
    ...originOf(origin),
    env,
    db: new Database(env.DB),
    defer: (work) => lifetime.waitUntil(work.catch((error) => logFault(origin, error))),
  };
}

/** For errors that nobody expected. Nothing here puts a request's values into an error's message. */
export function logFault(source: RequestIds | string, error: unknown): void {
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  log("error", typeof source === "string" ? { requestId: source } : source, detail);
}
