/** What has been put into the record by Rackwire itself, so that it is done once and an operator's edits stay. */
import { type SQL, sql } from "drizzle-orm";
import { sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Context } from "../context.ts";
import { cached } from "../db/cached.ts";
import { change, guard, type Plan } from "../db/change.ts";
import type { Query } from "../db/database.ts";

export const seeds = sqliteTable("identity_seeds", { label: text().primaryKey() });

const labels = (): Query<Set<unknown>> => ({
  statement: sql`select label from ${seeds}`,
  decode: (rows) => new Set(rows.map((row) => row.label)),
});

const currentLabels = cached(labels);

export const isSeeded = async ({ db }: Context, label: string): Promise<boolean> =>
  (await currentLabels.get(db)).has(label);

export const markSeeded = (label: string): SQL => sql`insert or ignore into ${seeds} values (${label})`;

/** Commits the plan unless that was done before under this label. Says whether the label was new to this isolate. */
export async function seedOnce(
  context: Context,
  label: string,
  plan: () => Promise<Pick<Plan<void>, "writes" | "entries">>,
): Promise<boolean> {
  if (await isSeeded(context, label)) return false;
  await change({ ...context, actor: null }, async () => {
    if ((await context.db.get(labels())).has(label)) return { writes: [], entries: [], result: undefined };
    const { writes, entries } = await plan();
    return { writes: [markSeeded(label), guard(sql`changes() = 1`), ...writes], entries, result: undefined };
  });
  currentLabels.forget();
  return true;
}
