/** A backup's parts, in order: each table's rows, R2 as it is now, and what has been deleted from R2 meanwhile. */
import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import { invalid } from "../errors.ts";
import { toBase64 } from "../secrets/bytes.ts";
import { BLOBS_IN_PART, type Listed, LOG_TABLE, ROWS_IN_PART } from "./format-schema.ts";
import { KEPT_ROOT, keptPrefix, scratch } from "./store.ts";
import { columnList } from "./tables.ts";
import { touch } from "./transfers.ts";

/** A part ends with the row or blob that takes it past this. */
const PART_BYTES = 1024 * 1024;

/** In halves, since D1 limits an expression's depth. */
function sizeOf(columns: string[]): SQL {
  const [only = ""] = columns;
  if (columns.length === 1) return sql`coalesce(length(cast(${sql.identifier(only)} as blob)), 0)`;
  const half = columns.length >> 1;
  return sql`(${sizeOf(columns.slice(0, half))} + ${sizeOf(columns.slice(half))})`;
}

/** The log is read backwards, so that pruning only shortens it and never leaves a hole. */
async function readRows({ db }: Context, id: string, { name, columns }: Listed, from: number) {
  const isLog = name === LOG_TABLE;
  const table = isLog ? sql.identifier(name) : scratch(id, name);
  const order = sql.raw(isLog ? "desc" : "asc");
  const [found = []] = await db.batch([
    sql`select ${columnList(columns)}, rowid as _place from ${table} where rowid in (
      select place from (
        select place, sum(size) over (order by place ${order}) - size as earlier from (
          select rowid as place, ${sizeOf(columns)} as size from ${table}
          where rowid ${sql.raw(isLog ? "<=" : ">=")} ${from} order by rowid ${order} limit ${ROWS_IN_PART}))
      where earlier < ${PART_BYTES})
    order by rowid ${order}`,
  ]);
  const last = found.at(-1);
  return {
    part: { table: name, rows: found.map((row) => columns.map((column) => row[column])) },
    rest: last && Number(last._place) + (isLog ? -1 : 1),
  };
}

async function readBlobs({ env }: Context, prefix: string, startAfter: string) {
  const { objects, truncated } = await env.BLOBS.list({
    prefix,
    limit: BLOBS_IN_PART,
    ...(startAfter && { startAfter }),
  });
  let bytes = 0;
  const taken = objects.filter(({ size }) => {
    bytes += size;
    return bytes - size < PART_BYTES;
  });
  const wanted = taken.filter(({ key }) => prefix !== "" || !key.startsWith(KEPT_ROOT));
  const blobs = await Promise.all(
    wanted.map(async ({ key }) => {
      const found = await env.BLOBS.get(key);
      if (!found) return [];
      const base64 = toBase64(new Uint8Array(await found.arrayBuffer()));
      return [{ key: key.slice(prefix.length), metadata: found.customMetadata ?? {}, base64 }];
    }),
  );
  const hasMore = truncated || taken.length < objects.length;
  return { part: { blobs: blobs.flat() }, rest: hasMore ? (taken.at(-1)?.key ?? startAfter) : undefined };
}

/** A cursor is a stage's number, and where in it to go on. */
export async function readPart(context: Context, id: string, cursor = "0:") {
  const { manifest, sequence } = await touch(context, "backup", id);
  const tables = manifest.tables.filter(({ rows }) => rows > 0);
  const prefixes = ["", keptPrefix(id)];
  const [, number, place = ""] = /^(\d{1,4}):(.*)$/s.exec(cursor) ?? [];
  const stage = Number(number);
  const following = stage + 1 < tables.length + prefixes.length ? `${stage + 1}:` : null;
  const [table, prefix] = [tables[stage], prefixes[stage - tables.length]];
  if (table && /^\d{0,15}$/.test(place)) {
    const isLog = table.name === LOG_TABLE;
    const { part, rest } = await readRows(context, id, table, Number(place || (isLog ? sequence : 1)));
    return {
      part,
      next: rest === undefined || (!isLog && rest > table.rows) ? following : `${stage}:${rest}`,
    };
  }
  if (prefix === undefined) throw invalid("Invalid cursor: give the `next` of the last part.");
  const { part, rest } = await readBlobs(context, prefix, place);
  // If it was ended meanwhile, its kept blobs may be gone.
  await touch(context, "backup", id);
  return { part, next: rest === undefined ? following : `${stage}:${rest}` };
}
