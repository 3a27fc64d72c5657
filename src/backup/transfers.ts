/** How long a backup or a restore lives, and what is cleared away after it. */
import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import type { Query } from "../db/database.ts";
import { notFound } from "../errors.ts";
import { inParts } from "../lists.ts";
import type { Manifest } from "./format-schema.ts";
import { keptPrefix, scratch, scratchPrefix, type Transfer, transferQuery, transfers } from "./store.ts";

export const IDLE_MINUTES = 10;
/** A restore's list of the blobs that it has written. */
export const STAGED_BLOBS = "_blobs";
const R2_PAGE = 1000;

export const isCommitted = ({ kind, sequence }: Transfer): boolean => kind === "restore" && sequence !== null;

/** Finds it, and keeps it from being taken for abandoned. */
export async function touch(
  { db }: Context,
  kind: Transfer["kind"],
  id: string,
): Promise<Transfer & { manifest: Manifest }> {
  const [found] = await db.get(
    transferQuery(
      sql`update ${transfers} set touched_at = ${Date.now()} where id = ${id} and kind = ${kind} returning *`,
    ),
  );
  if (found?.manifest) return { ...found, manifest: found.manifest };
  throw notFound(
    `That ${kind} is not under way: it has ended, was idle for ${IDLE_MINUTES} minutes, or made way for another. Begin again.`,
  );
}

const texts = (statement: SQL): Query<string[]> => ({
  statement,
  decode: (rows) => rows.map((row) => String(row.name)),
});

async function deleteKept({ env }: Context, id: string): Promise<void> {
  for (;;) {
    const { objects } = await env.BLOBS.list({ prefix: keptPrefix(id) });
    if (objects.length === 0) return;
    await env.BLOBS.delete(objects.map(({ key }) => key));
  }
}

async function deleteStaged({ env, db }: Context, id: string): Promise<void> {
  const keys = await db.get(texts(sql`select key as name from ${scratch(id, STAGED_BLOBS)}`));
  for (const some of inParts(keys, R2_PAGE)) await env.BLOBS.delete(some);
}

export async function discard(context: Context, transfer: Transfer): Promise<void> {
  const { id, kind } = transfer;
  const { db } = context;
  if (kind === "backup") await deleteKept(context, id);
  else if (!isCommitted(transfer)) {
    // Without its manifest it can no longer be committed, which must hold before its blobs go.
    const [stopped] = await db.get(
      transferQuery(
        sql`update ${transfers} set manifest = null where id = ${id} and sequence is null returning *`,
      ),
    );
    if (!stopped) return;
    await deleteStaged(context, id);
  }
  const tables = await db.get(
    texts(sql`select name from sqlite_master where type = 'table' and instr(name, ${scratchPrefix(id)}) = 1`),
  );
  await db.batch([
    ...tables.map((name) => sql`drop table if exists ${sql.identifier(name)}`),
    sql`delete from ${transfers} where id = ${id}`,
  ]);
  // A deletion may have seen the backup just before it ended.
  if (kind === "backup") await deleteKept(context, id);
}
