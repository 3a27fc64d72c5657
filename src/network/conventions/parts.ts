/** Reads a list's rows a part at a time. */
import { and, type SQL, sql } from "drizzle-orm";
import type { RawRow } from "../../db/database.ts";
import type { Collection, Session, Stored } from "./definition.ts";
import { after, orderBy, placeOf, type SortKey } from "./ordering.ts";
import { expressionsOf, selection } from "./reading.ts";

const ROWS_AT_ONCE = 500;
/** A part ends with the row that takes its lists and documents past this. */
const BYTES_AT_ONCE = 2_000_000;
const IDS_AT_ONCE = 100_000;

interface List {
  session: Session;
  of: Collection;
  where: SQL | undefined;
  keys: SortKey[];
}

const named = (order: SortKey[]) => order.map((key, at) => ({ ...key, value: sql.raw(`key_${at}`) }));

/** Selects the first rows as `part_id`, each with the bytes of those before it, and of those and itself. */
function weighed({ session, of, where }: List, source: SQL, order: SortKey[], size: number): SQL {
  const { fields } = session.registry.shapeOf(of);
  const lengths = Object.entries(expressionsOf(session, of))
    .filter(([name]) => fields.get(name)?.type === "json")
    .map(([, value]) => sql` + ifnull(length(${value}), 0)`);
  const values = order.map(({ value }, at) => sql`, ${value} as ${sql.raw(`key_${at}`)}`);
  return sql`select *, sum(bytes) over ahead - bytes as bytes_before, sum(bytes) over ahead as bytes_so_far
    from (select id as part_id, 0${sql.join(lengths)} as bytes${sql.join(values)}
      from ${source} where ${where ?? sql`true`} ${orderBy(named(order))} limit ${size})
    window ahead as (${orderBy(named(order))})`;
}

async function readPart(list: List, source: SQL, order: SortKey[], size: number): Promise<RawRow[]> {
  const { session, of, keys } = list;
  const [raws = []] = await session.db.batch([
    sql`select ${selection(session, of).columns}, ${placeOf(keys)} as list_place
      from (${weighed(list, source, order, size)}) cross join ${of.resource.table} on id = part_id
      where bytes_before < ${BYTES_AT_ONCE} ${orderBy(named(order))}`,
  ]);
  return raws;
}

const isCutShort = (raws: RawRow[]) => Number(raws.at(-1)?.bytes_so_far) >= BYTES_AT_ONCE;

const idsAfter = ({ session, of, where, keys }: List, place: string, most: number) =>
  session.db.get({
    statement: sql`select json_group_array(id) as ids from (select id from ${of.resource.table}
      where ${and(where, after(keys, place))} ${orderBy(keys)} limit ${most})`,
    decode: ([row]): number[] => JSON.parse(String(row?.ids)),
  });

/** Those of the rows that are still in the list, in this order. */
async function* rowsWithIds(list: List, ids: number[]): AsyncGenerator<RawRow[]> {
  const order = [{ value: sql`wanted_at`, descending: false }];
  for (let done = 0; done < ids.length; ) {
    const some = JSON.stringify(ids.slice(done, done + ROWS_AT_ONCE));
    const source = sql`(select key as wanted_at, value as wanted_id from json_each(${some}))
      cross join ${list.of.resource.table} on id = wanted_id`;
    const raws = await readPart(list, source, order, ROWS_AT_ONCE);
    done += isCutShort(raws) ? Number(raws.at(-1)?.key_0) + 1 : ROWS_AT_ONCE;
    if (raws.length > 0) yield raws;
  }
}

/**
 * No part is empty. What follows the first is put in order once, and then read by id: unless an index has that
 * order, a search for each part would sort all the rows that are left.
 */
export async function* partsOf(
  session: Session,
  of: Collection,
  where: SQL | undefined,
  keys: SortKey[],
  limit: number,
): AsyncGenerator<Stored[]> {
  const list = { session, of, where, keys };
  const { decode } = selection(session, of);
  let part = await readPart(list, sql`${of.resource.table}`, keys, Math.min(ROWS_AT_ONCE, limit));
  if (part.length > 0) yield part.map(decode);
  let left = limit - part.length;
  for (let mayGoOn = isCutShort(part) || part.length === ROWS_AT_ONCE; mayGoOn && left > 0; ) {
    const most = Math.min(left, IDS_AT_ONCE);
    const ids = await idsAfter(list, String(part.at(-1)?.list_place), most);
    for await (part of rowsWithIds(list, ids)) {
      left -= part.length;
      yield part.map(decode);
    }
    mayGoOn = ids.length === most;
  }
}
