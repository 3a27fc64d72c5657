/** The drizzle table of a definition, from which drizzle-kit generates migrations. */
import { sql } from "drizzle-orm";
import {
  index,
  integer,
  type SQLiteColumn,
  type SQLiteTable,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { Field, Fields } from "./field.ts";

export type Table<Name extends string> = SQLiteTable & Record<Name | "id", SQLiteColumn>;

export function toStored(field: Field, value: unknown): unknown {
  if (value === null) return null;
  if (field.type === "json") return JSON.stringify(value);
  return field.type === "boolean" ? Number(value) : value;
}

function column(field: Field) {
  const stored = toStored(field, field.initial);
  const built = field.type === "text" || field.type === "json" ? text() : integer();
  // With a default, a migration can add the column to a filled table.
  const literal = typeof stored === "string" ? `'${stored.replaceAll("'", "''")}'` : String(stored);
  if (stored !== null) built.notNull().default(sql.raw(literal));
  if (field.references) built.references(field.references);
  return built;
}

/** An index of the few rows of which a condition holds. A query uses it only if it repeats the condition. */
export interface PartialIndex<Name extends string = string> {
  name: string;
  on: Name | "id";
  where: string;
}

export function buildTable<Name extends string>(
  name: string,
  fields: Fields,
  uniqueTogether: string[][],
  partial: PartialIndex[],
): Table<Name> {
  const stored = Object.entries(fields).filter(([, field]) => !field.virtual);
  const columns = Object.fromEntries(stored.map(([key, field]) => [key, column(field)]));

  const indexes = (table: Record<string, SQLiteColumn>) => {
    const columnOf = (key: string) => {
      if (!table[key]) throw new Error(`${name} has no column ${key}`);
      return table[key];
    };
    const over = (keys: string[], unique: boolean, sparse: boolean) => {
      const [first, ...rest] = keys.map((key) => table[key]).filter((each) => each !== undefined);
      if (!first) throw new Error(`${name} has no column ${keys}`);
      const built = (unique ? uniqueIndex : index)([name, ...keys].join("_")).on(first, ...rest);
      return sparse ? built.where(sql.raw(`"${first.name}" is not null`)) : built;
    };
    return [
      ...stored
        .filter(([, field]) => field.unique || field.index)
        .map(([key, field]) => over([key], field.unique ?? false, field.index === "sparse")),
      ...uniqueTogether.map((keys) => over(keys, true, false)),
      ...partial.map((each) =>
        index(`${name}_${each.name}`).on(columnOf(each.on)).where(sql.raw(each.where)),
      ),
    ];
  };

  const table = sqliteTable(name, { id: integer().primaryKey(), ...columns }, indexes);
  // The columns were made in a loop, which hides their names from the compiler.
  return table as unknown as Table<Name>;
}
