import { type SQL, sql } from "drizzle-orm";
import { getTableName } from "drizzle-orm/table";
import type { Context } from "../context.ts";
import { change, guard } from "../db/change.ts";
import type { Query } from "../db/database.ts";
import type { Fields } from "../resources/field.ts";
import { isAmong } from "../resources/page.ts";
import type { Resource } from "../resources/resource.ts";
import { damaged, resealEntry, type SealedPlace } from "./sealed-place.ts";
import { HEAD_CHARACTERS, ID_CHARACTERS, open, seal } from "./sealing.ts";

/** Each row takes two of the 1,000 queries that an invocation may make, and a batch may be planned again. */
const BATCH_ROWS = 50;
const BATCH_CHARACTERS = 2_000_000;

interface Stored {
  key: string;
  sealed: string;
}

/**
 * A column of sealed text or, given `member`, of JSON objects with sealed text under that name.
 * Each value was sealed for the owner `<the row's key>/<label>`.
 */
export function sealedColumn<Own extends Fields>(
  resource: Resource<Own>,
  name: keyof Own & string,
  label: string,
  member?: string,
): SealedPlace {
  const { table } = resource;
  const place = `${getTableName(table)}.${name}`;
  const [column, key] = [sql.identifier(name), sql.identifier(resource.key)];
  const value = member ? sql`(${column} ->> ${`$.${member}`})` : sql`${column}`;
  const keyId = sql`substr(${value}, 1, ${ID_CHARACTERS})`;

  const batchUnder = (keyIds: string[]): Query<Stored[]> => ({
    statement: sql`select ${key} as key, ${value} as sealed from ${table} where id in (
      select id from (
        select id, sum(size) over (order by id) - size as before from (
          select id, length(${value}) as size from ${table}
          where ${isAmong(keyId, keyIds)} order by id limit ${BATCH_ROWS}))
      where before < ${BATCH_CHARACTERS})`,
    decode: (rows) => rows.map((row) => ({ key: String(row.key), sealed: String(row.sealed) })),
  });

  async function resealRow({ env }: Context, row: Stored): Promise<SQL[]> {
    const owner = `${row.key}/${label}`;
    const sealed = await seal(env, owner, await open(env, owner, row.sealed).catch(damaged(owner)));
    const next = member ? sql`json_set(${column}, ${`$.${member}`}, ${sealed})` : sealed;
    // The revision rises, so that a change which read the old value cannot write it back.
    return [
      sql`update ${table} set ${column} = ${next}, revision = revision + 1 where ${key} = ${row.key}
        and substr(${value}, 1, ${HEAD_CHARACTERS}) = ${row.sealed.slice(0, HEAD_CHARACTERS)}`,
      guard(sql`changes() = 1`),
    ];
  }

  return {
    name: place,
    count: ({ db }) =>
      db.get({
        statement: sql`select ${keyId} as key_id, count(*) as count from ${table}
          where ${value} is not null group by 1`,
        decode: (rows) => rows.map((row): [string, number] => [String(row.key_id), Number(row.count)]),
      }),
    reseal: (context, keyIds) =>
      change(context, async () => {
        const rows = await context.db.get(batchUnder(keyIds));
        return {
          writes: (await Promise.all(rows.map((row) => resealRow(context, row)))).flat(),
          entries: rows.length > 0 ? [resealEntry(place, rows.length)] : [],
          result: rows.length,
        };
      }),
  };
}
