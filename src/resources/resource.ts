/** A resource is a table of fields. Its columns, row type, reads and guarded writes all follow from that. */
import { and, type SQL, sql } from "drizzle-orm";
import { guard } from "../db/change.ts";
import { checkRowSize, type Query, type RawRow } from "../db/database.ts";
import { parseJson, sameJson } from "../json.ts";
import { type Field, type Fields, integer, time, type Values } from "./field.ts";
import { buildTable, type PartialIndex, type Table, toStored } from "./table.ts";

const ROWS_PER_INSERT = 500;

const bookkeeping = {
  /** Rises with each update, so that a guard can tell whether a row is still as it was read. */
  revision: integer({ internal: true }),
  created_at: time(),
  updated_at: time(),
};

type WithBookkeeping<Own extends Fields> = Own & typeof bookkeeping;
type Row<Own extends Fields> = Values<WithBookkeeping<Own>>;
export type RowOf<Of> = Of extends Resource<infer Own> ? Row<Own> : never;

interface Definition<Own extends Fields> {
  table: string;
  /** The unique field by which a row is known. */
  key: keyof Own & string;
  fields: Own;
  uniqueTogether?: (keyof Own & string)[][];
  partialIndexes?: PartialIndex<keyof Own & string>[];
}

function fromStored(field: Field, value: unknown): unknown {
  if (value === undefined) return field.initial;
  if (value === null) return null;
  if (field.type === "boolean") return value === 1;
  if (field.type !== "json") return value;
  if (value === "{}") return {};
  return value === "[]" ? [] : parseJson(String(value));
}

/** Makes a function that reads these fields of a row. Columns that were not selected get their initial values. */
export function decoderOf(entries: [string, Field][]): (raw: RawRow) => RawRow {
  const initial = Object.fromEntries(entries.map(([name, field]) => [name, field.initial]));
  const fields = new Map(entries);
  return (raw) => {
    const row = { ...initial };
    for (const name in raw) {
      const field = fields.get(name);
      if (field && raw[name] !== field.initial) row[name] = fromStored(field, raw[name]);
    }
    return row;
  };
}

export class Resource<Own extends Fields = Fields> {
  readonly key: string;
  readonly fields: WithBookkeeping<Own>;
  readonly table: Table<keyof WithBookkeeping<Own> & string>;
  readonly entries: [string, Field][];
  readonly storedNames: string[];
  readonly #stored: [string, Field][];
  readonly #decode: (raw: RawRow) => RawRow;

  constructor(definition: Definition<Own>) {
    this.key = definition.key;
    this.fields = { ...definition.fields, ...bookkeeping };
    this.entries = Object.entries(this.fields);
    this.#stored = this.entries.filter(([, field]) => !field.virtual);
    this.storedNames = this.#stored.map(([name]) => name);
    this.#decode = decoderOf(this.entries);
    this.table = buildTable(
      definition.table,
      this.fields,
      definition.uniqueTogether ?? [],
      definition.partialIndexes ?? [],
    );
  }

  /** The field of that name, if users can see it. Safe for names that users give. */
  field(name: string): Field | undefined {
    const fields: Fields = this.fields;
    return Object.hasOwn(fields, name) && !fields[name]?.internal ? fields[name] : undefined;
  }

  decode(raw: RawRow): Row<Own> {
    // Only `insert` and `update` write these columns, from values of this very type.
    return this.#decode(raw) as Row<Own>;
  }

  /** A row that is not stored yet. */
  build(values: Partial<Row<Own>>): Row<Own> {
    return { ...this.decode({}), created_at: Date.now(), ...values };
  }

  one(where: SQL | undefined): Query<Row<Own> | undefined> {
    return {
      statement: sql`select * from ${this.table} where ${where ?? sql`true`} limit 1`,
      decode: ([raw]) => raw && this.decode(raw),
    };
  }

  all(where?: SQL): Query<Row<Own>[]> {
    return {
      statement: sql`select * from ${this.table} where ${where ?? sql`true`} order by id`,
      decode: (rows) => rows.map((raw) => this.decode(raw)),
    };
  }

  insert(row: Row<Own>): SQL {
    const values: RawRow = row;
    // The rest are the columns' defaults.
    const given = this.#stored.filter(([name, field]) => !sameJson(values[name], field.initial));
    const names = sql.raw(given.map(([name]) => `"${name}"`).join(", "));
    return sql`insert into ${this.table} (${names}) values ${given.map(([name, field]) => toStored(field, values[name]))}`;
  }

  /** One statement for each few hundred rows, where `insert` would take one for each. */
  insertAll(rows: Row<Own>[]): SQL[] {
    const names = sql.raw(this.storedNames.map((name) => `"${name}"`).join(", "));
    const values = sql.raw(this.storedNames.map((_, index) => `value ->> ${index}`).join(", "));
    return Array.from({ length: Math.ceil(rows.length / ROWS_PER_INSERT) }, (_, part) => {
      const stored = rows
        .slice(part * ROWS_PER_INSERT, (part + 1) * ROWS_PER_INSERT)
        .map((row: RawRow) => this.#stored.map(([name, field]) => toStored(field, row[name])));
      return sql`insert into ${this.table} (${names})
        select ${values} from json_each(${JSON.stringify(stored)}) order by key`;
    });
  }

  /** The names of the fields that differ. */
  changed(before: Row<Own>, after: Row<Own>): string[] {
    const [old, next]: RawRow[] = [before, after];
    return this.storedNames.filter((name) => !sameJson(old?.[name], next?.[name]));
  }

  /** The row as it will be, and the writes that make it so if nobody has changed it since it was read. */
  update(before: Row<Own>, changes: Partial<Row<Own>>): { row: Row<Own>; writes: SQL[] } {
    const row = { ...before, ...changes, revision: before.revision + 1, updated_at: Date.now() };
    const values: RawRow = row;
    const changed = new Set(this.changed(before, row));
    const stored = this.#stored.map(([name, field]) => [name, toStored(field, values[name])] as const);
    checkRowSize(stored.map(([, value]) => value));
    const assignments = stored
      .filter(([name]) => changed.has(name))
      .map(([name, value]) => sql`${sql.identifier(name)} = ${value}`);
    const write = sql`update ${this.table} set ${sql.join(assignments, sql`, `)} where ${this.#isStill(before)}`;
    return { row, writes: [write, guard(sql`changes() = 1`)] };
  }

  remove(row: Row<Own>): SQL[] {
    return [sql`delete from ${this.table} where ${this.#isStill(row)}`, guard(sql`changes() = 1`)];
  }

  /** Passes over rows that have changed since they were read; a reference from one then fails the batch. */
  removeAll(rows: Row<Own>[]): SQL {
    const read = JSON.stringify(rows.map((row: RawRow) => [row[this.key], row.revision]));
    return sql`delete from ${this.table} where (${sql.identifier(this.key)}, revision)
      in (select value ->> 0, value ->> 1 from json_each(${read}))`;
  }

  /** A guard for a row that a change relies on but does not write. */
  unchanged(row: Row<Own>): SQL {
    return guard(sql`exists (select 1 from ${this.table} where ${this.#isStill(row)})`);
  }

  #isStill(row: RawRow): SQL | undefined {
    return and(sql`${sql.identifier(this.key)} = ${row[this.key]}`, sql`revision = ${row.revision}`);
  }
}
