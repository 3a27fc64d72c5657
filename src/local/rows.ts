/** A cursor's own `toArray` takes three times as long as this on a wide table. */
import { blankOf } from "../blank.ts";
import type { RawRow } from "../db/database.ts";

const MOST_SHAPES = 1000;

/** By the statement's text. A change of schema must empty it. */
export const shapes = new Map<string, { names: string[]; blank: RawRow }>();

function shapeOf(sql: string, cursor: Pick<SqlStorageCursor<never>, "columnNames">) {
  let shape = shapes.get(sql);
  if (!shape) {
    if (shapes.size >= MOST_SHAPES) shapes.clear();
    shape = { names: cursor.columnNames, blank: blankOf(cursor.columnNames) };
    shapes.set(sql, shape);
  }
  return shape;
}

export function rowsOf(sql: string, cursor: SqlStorageCursor<Record<string, SqlStorageValue>>): RawRow[] {
  const all = [...cursor.raw()];
  if (all.length === 0) return [];
  const { names, blank } = shapeOf(sql, cursor);
  return all.map((values) => {
    const row = { ...blank };
    let at = 0;
    for (const name of names) row[name] = values[at++];
    return row;
  });
}
