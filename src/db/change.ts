/**
 * A change is one read and one atomic write. D1 has no transactions that span the two, so the write
 * carries guards on what was read; if one fails, the change is planned again on fresh rows.
 */
import { type SQL, sql } from "drizzle-orm";
import { check, integer, sqliteTable } from "drizzle-orm/sqlite-core";
import { nudgeFeed } from "../changelog/feed.ts";
import { appendEntries, type Entry, isRepeatedChange, isSuperseded } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import { type ApiError, conflict, interrupted } from "../errors.ts";
import { pause } from "./database.ts";

/** Always empty. An UPDATE that matches nothing does not abort a batch; an insert into this table does. */
export const guardTable = sqliteTable("guard", { holds: integer().notNull() }, (table) => [
  check("guard_holds", sql`${table.holds} = 1`),
]);

/** A write that aborts its batch unless the condition holds at that point. */
export const guard = (condition: SQL): SQL =>
  sql`insert into ${guardTable} select 0 where (${condition}) is not true`;

export interface Plan<Result> {
  writes: SQL[];
  /** At least one, if there is anything to write. */
  entries: Entry[];
  result: Result;
  /** Bridges should hear of it at once, rather than when they next poll. */
  nudges?: boolean;
  /** The plan has seen for itself that a rival has overtaken it. */
  isOvertaken?: boolean;
  /** The answer when a unique index refuses the write; `columns` reads like `nodes.name`. */
  onDuplicate?(columns: string): ApiError | undefined;
}

const ATTEMPTS = 40;

/**
 * Plans and commits a change, and returns its result once it is durable. `plan` may run several times.
 *
 * @example
 * await change(context, async () => {
 *   const port = await context.db.get(ports.one(byUuid));
 *   return { writes: ports.remove(port), entries: [deleted(port)], result: undefined };
 * });
 */
export async function change<Result>(
  context: Context,
  plan: (attempt: number) => Promise<Plan<Result>>,
): Promise<Result> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const planned = await plan(attempt);
    if (await tryToCommit(context, planned)) return planned.result;
    await pause(Math.min(2 ** attempt, 200));
  }
  throw interrupted("Other changes kept overtaking this one. Try again.");
}

/** The entries of a bulk change would not fit in one bound value. */
const ENTRIES_PER_STATEMENT = 250;

const logged = (context: Context, entries: Entry[]): SQL[] =>
  Array.from({ length: Math.ceil(entries.length / ENTRIES_PER_STATEMENT) }, (_, part) =>
    appendEntries(
      context,
      part === 0 ? crypto.randomUUID() : null,
      entries.slice(part * ENTRIES_PER_STATEMENT, (part + 1) * ENTRIES_PER_STATEMENT),
    ),
  );

/** One attempt at a change. False if a guard has failed, and nothing is written. */
export async function tryToCommit(context: Context, plan: Plan<unknown>): Promise<boolean> {
  if (plan.writes.length === 0 && plan.entries.length === 0) return true;
  if (plan.isOvertaken || !(await commit(context, plan))) return false;
  nudgeFeed(context, plan.nudges ?? false);
  return true;
}

async function commit(context: Context, plan: Plan<unknown>): Promise<boolean> {
  if (plan.entries.length === 0) throw new Error("A change needs an entry in the change log");
  try {
    // The entries go first: if this batch is a repeat of one that did commit, their unique id stops it.
    await context.db.batch([...logged(context, plan.entries), ...plan.writes]);
    return true;
  } catch (error) {
    const message = String(error);
    if (/CHECK constraint failed: guard_holds|FOREIGN KEY constraint failed/.test(message)) return false;
    if (isSuperseded(message))
      throw conflict("A retry with the same Idempotency-Key has taken over this request.");
    const columns = /UNIQUE constraint failed: ([\w., ]+)/.exec(message)?.[1];
    if (columns === undefined) throw error;
    if (isRepeatedChange(columns)) return true;
    throw plan.onDuplicate?.(columns) ?? error;
  }
}
