/** What an API implements to be filled from the system that it replaces. */
import type { SQL } from "drizzle-orm";
import type { Entry } from "../changelog/store.ts";
import { ApiError } from "../errors.ts";
import type { Call } from "../http/route.ts";
import type { JsonObject } from "../json.ts";
import type { Outcome } from "./batch-schema.ts";
import type { Planned } from "./planned.ts";

export type { Dropped, Outcome } from "./batch-schema.ts";
export type { Planned } from "./planned.ts";

export interface Batch {
  items: JsonObject[];
  planned: Planned;
}

export interface BatchPlan {
  outcomes: Outcome[];
  /** Empty, like the entries, if nothing changes. A dry run throws them away. */
  writes: SQL[];
  entries: Entry[];
  nudges?: boolean;
  /** For the report, which shows each once. */
  notes?: string[];
  /** Runs before the writes, and never in a dry run: for blobs. */
  prepare?(): Promise<void>;
}

/** Only reads, and may run several times. If it throws 400, 409 or 413, the command halves the batch, down to one item. */
export type BatchPlanner = (call: Call, batch: Batch) => Promise<BatchPlan>;

export interface Importer {
  /** Completes "Observing since ...". */
  cause: string;
  kinds: Record<string, BatchPlanner>;
}

/** For looking up rows before the items are checked. `String` would throw on some objects. */
export const textsIn = (items: JsonObject[], key: string): string[] =>
  items.map((item) => item[key]).filter((value) => typeof value === "string");

/** For a `catch` around one item: a refusal by the API's own rules skips it, and anything else is thrown again. */
export function skippedFor(error: unknown, item: Pick<Outcome, "id" | "name">): Outcome {
  if (!(error instanceof ApiError) || error.status >= 500) throw error;
  return { id: item.id, name: item.name, outcome: "skipped", reason: error.message };
}
