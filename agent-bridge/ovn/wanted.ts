/** The rows that the record wants, merged from its units into one graph. */
import type { RowKey, Unit, WantedRow } from "../../src/bridges/protocol/ovn.ts";
import { isBefore, ovnTables } from "../../src/bridges/protocol/ovn-tables.ts";
import { storable } from "./ovsdb/datum.ts";
import type { Schema } from "./ovsdb/schema.ts";

interface Declaration {
  unit: string;
  row: WantedRow;
  parent: Item | undefined;
}

/** A row that units declare, refer to or have a share in. It is wanted only while one declares it. */
export class Item {
  readonly id: string;
  readonly table: string;
  readonly key: string;
  readonly declarations = new Set<Declaration>();
  /** The one that counts. It is that of the first unit by id, so that the order of arrival makes no difference. */
  declaration: Declaration | undefined;
  /** By column, with how many times each is asked for. Children are among them. */
  readonly targets = new Map<string, Map<Item, number>>();
  readonly sources = new Set<Item>();
  /** What shares give to each key of a map, by column. */
  readonly entries = new Map<string, Map<string, string[]>>();
  /** Rises whenever the record changes what this row should be. */
  revision = 0;

  constructor(id: string, { table, key }: RowKey) {
    this.id = id;
    this.table = table;
    this.key = key;
  }

  consider(declaration: Declaration): void {
    if (!this.declaration || declaration.unit < this.declaration.unit) this.declaration = declaration;
  }

  get isWanted(): boolean {
    const { declaration } = this;
    return declaration !== undefined && (declaration.parent?.isWanted ?? true);
  }
}

export interface WantedListener {
  row(item: Item): void;
  reference(source: Item, target: Item): void;
  entry(item: Item, column: string, key: string): void;
}

export const itemId = ({ table, key }: RowKey, parent?: Item): string =>
  parent ? `${parent.id}\0${table}\0${key}` : `${table}\0${key}`;

/** Whether a row's key means something only under its parent. */
export const isLocal = (schema: Schema, table: string): boolean =>
  !ovnTables[table]?.global && !schema.tables.get(table)?.root;

export class Wanted {
  readonly #items = new Map<string, Item>();
  /** How to take each unit out again. */
  readonly #units = new Map<string, (() => void)[]>();
  readonly #schema: Schema;
  readonly #listener: WantedListener;

  constructor(schema: Schema, listener: WantedListener) {
    this.#schema = schema;
    this.#listener = listener;
  }

  item(id: string): Item | undefined {
    return this.#items.get(id);
  }

  /** The new unit goes in before the old one comes out, so that a row in both stays the same item. */
  replace(id: string, unit: Unit | undefined): void {
    const old = this.#units.get(id);
    if (unit) this.#units.set(id, this.#add(unit));
    else this.#units.delete(id);
    for (const undo of old ?? []) undo();
  }

  #add({ id, rows, shares = [] }: Unit): (() => void)[] {
    const undo: (() => void)[] = [];
    const refer = (source: Item, column: string, targets: RowKey[]) => {
      for (const target of targets) undo.push(this.#refer(source, column, this.#named(target)));
    };
    const { version } = this.#schema;
    for (const given of rows) {
      const { from, before } = given.schemas ?? {};
      if ((from && isBefore(version, from)) || (before && !isBefore(version, before))) continue;
      const fitted = ovnTables[given.table]?.fitTo?.(version, given.columns);
      const row = fitted ? { ...given, columns: fitted } : given;
      const { table, columns, references = {} } = row;
      const parent = row.parent && this.#named(row.parent);
      const key = ovnTables[table]?.key(columns) ?? id;
      const item = this.#named({ table, key }, isLocal(this.#schema, table) ? parent : undefined);
      undo.push(this.#declare(item, { unit: id, row, parent }));
      if (parent && row.parent) undo.push(this.#refer(parent, row.parent.column, item));
      for (const [column, targets] of Object.entries(references)) refer(item, column, targets);
    }
    for (const { column, references = [], entries = {}, ...owner } of shares) {
      if (references.length > 0) refer(this.#named(owner), column, references);
      for (const [key, value] of Object.entries(entries))
        undo.push(this.#enter(this.#named(owner), column, storable(key), storable(value)));
    }
    return undo;
  }

  #named({ table, key }: RowKey, parent?: Item): Item {
    const name = { table, key: storable(key) };
    const id = itemId(name, parent);
    const item = this.#items.get(id) ?? new Item(id, name);
    this.#items.set(id, item);
    return item;
  }

  #forgetIfUnused(item: Item): void {
    const uses = item.declarations.size + item.targets.size + item.sources.size + item.entries.size;
    if (uses === 0) this.#items.delete(item.id);
  }

  #declare(item: Item, declaration: Declaration) {
    item.declarations.add(declaration);
    item.consider(declaration);
    if (item.declaration === declaration) this.#listener.row(item);
    return () => {
      item.declarations.delete(declaration);
      if (item.declaration === declaration) {
        item.declaration = undefined;
        for (const other of item.declarations) item.consider(other);
        this.#listener.row(item);
      }
      this.#forgetIfUnused(item);
    };
  }

  #refer(source: Item, column: string, target: Item) {
    const targets = source.targets.get(column) ?? new Map<Item, number>();
    const count = targets.get(target) ?? 0;
    source.targets.set(column, targets.set(target, count + 1));
    target.sources.add(source);
    if (count === 0) this.#listener.reference(source, target);
    return () => {
      const left = (targets.get(target) ?? 1) - 1;
      if (left > 0) return void targets.set(target, left);
      targets.delete(target);
      if (targets.size === 0) source.targets.delete(column);
      if (![...source.targets.values()].some((others) => others.has(target))) target.sources.delete(source);
      this.#listener.reference(source, target);
      this.#forgetIfUnused(source);
      this.#forgetIfUnused(target);
    };
  }

  #enter(item: Item, column: string, key: string, value: string) {
    const entries = item.entries.get(column) ?? new Map<string, string[]>();
    const values = entries.get(key) ?? [];
    values.push(value);
    item.entries.set(column, entries.set(key, values));
    this.#listener.entry(item, column, key);
    return () => {
      values.splice(values.indexOf(value), 1);
      if (values.length === 0) entries.delete(key);
      if (entries.size === 0) item.entries.delete(column);
      this.#listener.entry(item, column, key);
      this.#forgetIfUnused(item);
    };
  }
}
