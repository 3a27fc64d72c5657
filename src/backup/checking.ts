/** The integrity check of a restore: before the record is replaced, and after. */
import { sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import { conflict } from "../errors.ts";
import type { Manifest } from "./format-schema.ts";
import { scratch } from "./store.ts";
import { numberQuery } from "./tables.ts";
import { STAGED_BLOBS } from "./transfers.ts";

const MOST_PROBLEMS = 100;

const incomplete = (what: string) => conflict(`The restore is incomplete, so nothing was changed: ${what}.`);

async function requireBlobs({ db, env }: Context, id: string, wanted: number): Promise<void> {
  const [staged = []] = await db.batch([sql`select key, size from ${scratch(id, STAGED_BLOBS)}`]);
  if (staged.length !== wanted) throw incomplete(`${staged.length} of ${wanted} blobs have come`);
  const unseen = new Map(staged.map(({ key, size }) => [key, size]));
  let cursor: string | undefined;
  do {
    const page = await env.BLOBS.list({ cursor });
    for (const { key, size } of page.objects) if (unseen.get(key) === size) unseen.delete(key);
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
  const [missing] = unseen.keys();
  if (missing) throw incomplete(`R2 lacks the blob ${missing}, or has it with another size`);
}

export async function requireStaged(
  context: Context,
  id: string,
  { tables }: Manifest,
  blobs: number,
): Promise<void> {
  const filled = tables.filter(({ rows }) => rows > 0);
  const queries = filled.map(({ name }) => numberQuery(sql`select count(*) from ${scratch(id, name)}`));
  const counts = queries.length > 0 ? await context.db.read(...queries) : [];
  for (const [at, { name, rows }] of filled.entries())
    if (counts[at] !== rows) throw incomplete(`${counts[at]} of ${rows} rows of ${name} have come`);
  await requireBlobs(context, id, blobs);
}

/** Counts were checked within the batch that replaced the record, since writes may follow it at once. */
export async function findProblems({ db }: Context, id: string): Promise<string[]> {
  const [references = [], drives = []] = await db.batch([
    sql`pragma foreign_key_check`,
    sql`select uuid from nodes where config_drive is not null
      and config_drive not in (select key from ${scratch(id, STAGED_BLOBS)}) limit ${MOST_PROBLEMS}`,
  ]);
  return [
    ...references
      .slice(0, MOST_PROBLEMS)
      .map((row) => `A row of ${row.table} refers to one that ${row.parent} lacks.`),
    ...drives.map(
      ({ uuid }) => `The backup lacks the config drive of node ${uuid}. Give it again with its next rebuild.`,
    ),
  ];
}
