/**
 * Begins a backup. One batch copies every table within D1, which is the only snapshot that it offers; other queries
 * wait for that, and for nothing after it. The change log only grows, so its last sequence stands for a copy.
 */
import { sql } from "drizzle-orm";
import release from "../../package.json" with { type: "json" };
import { changeLog } from "../changelog/store.ts";
import type { Context } from "../context.ts";
import { change } from "../db/change.ts";
import type { SealedPlace } from "../secrets/sealed-place.ts";
import { keyIds } from "../secrets/sealing.ts";
import { FORMAT, LOG_TABLE, type Manifest } from "./format-schema.ts";
import { allTransfers, scratch, transfers } from "./store.ts";
import { coveredTables, migrationLevel, numberQuery } from "./tables.ts";
import { discard } from "./transfers.ts";

/** Each is a copy of the record, so a third ends the one that has been idle longest. */
const MOST_AT_ONCE = 2;

async function keysInUse(context: Context, places: SealedPlace[]): Promise<string[]> {
  const counts = await Promise.all(places.map((place) => place.count(context)));
  return counts.flat().flatMap(([id, count]) => (count > 0 ? [id] : []));
}

export async function beginBackup(context: Context, places: SealedPlace[]) {
  const { db, env } = context;
  const others = (await db.get(allTransfers())).filter(({ kind }) => kind === "backup");
  for (const other of others.slice(MOST_AT_ONCE - 1)) await discard(context, other);

  const id = crypto.randomUUID();
  const tables = [...coveredTables()];
  const usedBefore = await keysInUse(context, places);
  const began = Date.now();
  await change(context, async () => ({
    writes: [
      sql`insert into ${transfers} (id, kind, sequence, touched_at)
        values (${id}, 'backup', (select max(sequence) from ${changeLog}), ${began})`,
      ...tables
        .filter(([name]) => name !== LOG_TABLE)
        .map(
          ([name]) =>
            sql`create table ${scratch(id, name)} as select * from ${sql.identifier(name)} order by rowid`,
        ),
    ],
    entries: [{ type: "rackwire.backup.take", resourceId: "backup", payload: { id } }],
    result: undefined,
  }));
  const pause_ms = Date.now() - began;

  const rowsOf = (name: string) =>
    name === LOG_TABLE
      ? sql`select sequence + 1 - (select min(sequence) from ${changeLog}) from ${transfers} where id = ${id}`
      : sql`select max(rowid) from ${scratch(id, name)}`;
  const [level, ...counts] = await db.read(
    migrationLevel(),
    ...tables.map(([name]) => numberQuery(rowsOf(name))),
  );
  const used = new Set([...usedBefore, ...(await keysInUse(context, places))]);
  const manifest: Manifest = {
    format: FORMAT,
    id,
    software: release.version,
    level,
    taken_at: new Date(began).toISOString(),
    // A blob that is read later may be sealed with the first key by then.
    keys: (await keyIds(env)).filter((key, at) => used.has(key) || (at === 0 && used.size > 0)),
    tables: tables.map(([name, columns], at) => ({ name, columns, rows: counts[at] ?? 0 })),
  };
  await db.batch([sql`update ${transfers} set manifest = ${JSON.stringify(manifest)} where id = ${id}`]);
  return { manifest, pause_ms };
}
