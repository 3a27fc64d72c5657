/** A copy of some of a database's columns, which a monitor keeps current. */
import * as v from "valibot";
import type { Columns } from "../../../src/bridges/protocol/ovn-tables.ts";
import { type Atom, type Datum, EMPTY, fromWire, toCell } from "./datum.ts";
import type { Column, Schema, Table } from "./schema.ts";

const cells = v.optional(v.record(v.string(), v.unknown()));
const tableUpdates = v.record(
  v.string(),
  v.record(v.string(), v.object({ initial: cells, insert: cells, modify: cells })),
);

export class Row {
  readonly uuid: string;
  readonly table: Table;
  readonly cells = new Map<string, Datum>();

  constructor(uuid: string, table: Table) {
    this.uuid = uuid;
    this.table = table;
  }

  get(column: string): ReadonlyMap<Atom, Atom> {
    return this.cells.get(column) ?? EMPTY;
  }

  atom(column: string): Atom | undefined {
    return this.get(column).keys().next().value;
  }

  texts(column: string): Record<string, string> {
    return Object.fromEntries(Array.from(this.get(column), ([key, value]) => [key, String(value)]));
  }

  /** Converted only as they are read, since a column that nobody asks for may be huge. */
  get columns(): Columns {
    const get = (_: Columns, name: string | symbol) => {
      const column = this.table.columns.get(String(name));
      return column && toCell(column, this.get(column.name));
    };
    return new Proxy({}, { get });
  }
}

/** For each column that changed, the members or keys that came, went or changed. */
export type Changed = Map<Column, Atom[]>;

export class Replica {
  /** Called for each row that came, went or changed, once the whole update is in. */
  onChange: (row: Row, changed: Changed) => void = () => {};
  readonly schema: Schema;
  readonly #rows = new Map<Atom, Row>();
  readonly #tables = new Map<string, Set<Row>>();
  readonly #referrers = new Map<Atom, Set<Row>>();

  constructor(schema: Schema) {
    this.schema = schema;
  }

  row(uuid: Atom | undefined): Row | undefined {
    return uuid === undefined ? undefined : this.#rows.get(uuid);
  }

  rowsOf(table: string): Row[] {
    return [...(this.#tables.get(table) ?? [])];
  }

  *referencesTo({ uuid }: Row): Iterable<[source: Row, column: Column]> {
    for (const source of this.#referrers.get(uuid) ?? [])
      for (const column of columnsWith(source, uuid)) yield [source, column];
  }

  /** Stand-ins for the rows that are referred to and not in the copy. */
  *absentTargets(): Iterable<Row> {
    for (const [uuid, [source]] of this.#referrers) {
      if (this.#rows.has(uuid) || !source) continue;
      const table = this.schema.tables.get(columnsWith(source, uuid)[0]?.refers?.table ?? "");
      if (table) yield new Row(String(uuid), table);
    }
  }

  /** Takes the `table-updates2` of a monitor. */
  apply(updates: unknown): void {
    const changes: [Row, Changed][] = [];
    for (const [name, rows] of Object.entries(v.parse(tableUpdates, updates))) {
      const table = this.schema.tables.get(name);
      if (!table) continue;
      for (const [uuid, { initial, insert, modify }] of Object.entries(rows)) {
        const row = this.#rows.get(uuid) ?? this.#add(new Row(uuid, table));
        const sent = initial ?? insert ?? modify;
        const changed = sent ? patch(row, sent) : this.#remove(row);
        this.#index(row, changed);
        changes.push([row, changed]);
      }
    }
    for (const [row, changed] of changes) this.onChange(row, changed);
  }

  #add(row: Row): Row {
    this.#rows.set(row.uuid, row);
    this.#tables.set(row.table.name, (this.#tables.get(row.table.name) ?? new Set<Row>()).add(row));
    return row;
  }

  #remove(row: Row): Changed {
    this.#rows.delete(row.uuid);
    this.#tables.get(row.table.name)?.delete(row);
    return new Map(
      [...row.table.columns.values()].map((column) => [column, [...row.get(column.name).keys()]]),
    );
  }

  #index(row: Row, changed: Changed): void {
    for (const [column, targets] of changed) {
      if (!column.refers) continue;
      for (const target of targets) {
        const sources = this.#referrers.get(target) ?? new Set();
        if (this.#rows.has(row.uuid) && columnsWith(row, target).length > 0) sources.add(row);
        else sources.delete(row);
        if (sources.size > 0) this.#referrers.set(target, sources);
        else this.#referrers.delete(target);
      }
    }
  }
}

function columnsWith(row: Row, target: Atom): Column[] {
  const found: Column[] = [];
  for (const column of row.table.columns.values())
    if (column.refers && row.get(column.name).has(target)) found.push(column);
  return found;
}

/** A single value is sent whole. Of a set or map, what is sent and already there is what has gone. */
function patch(row: Row, sent: Record<string, unknown>): Changed {
  const changed: Changed = new Map();
  for (const [name, wire] of Object.entries(sent)) {
    const column = row.table.columns.get(name);
    if (!column) continue;
    const difference = fromWire(column, wire);
    const datum = row.cells.get(name);
    changed.set(column, [...difference.keys(), ...((column.single && datum?.keys()) || [])]);
    if (column.single || !datum) row.cells.set(name, difference);
    else {
      for (const [key, value] of difference) {
        if (datum.get(key) === value) datum.delete(key);
        else datum.set(key, value);
      }
    }
  }
  return changed;
}
