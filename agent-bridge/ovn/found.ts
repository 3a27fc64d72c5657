/** The rows that are in the database: their keys, and which of them are Rackwire's. */
import { ovnTables } from "../../src/bridges/protocol/ovn-tables.ts";
import type { Replica, Row } from "./ovsdb/replica.ts";
import { type Column, holdsChildren } from "./ovsdb/schema.ts";
import { isLocal, itemId } from "./wanted.ts";

const NONE: ReadonlySet<Row> = new Set();

/** The id of the item that each row stood for, by UUID. It outlasts a connection, and a row's name and marks. */
export type Memory = Map<string, string>;

export class Found {
  readonly replica: Replica;
  readonly #memory: Memory;
  readonly #facts = new Map<Row, { key: string; marked: boolean }>();
  readonly #byKey = new Map<string, Set<Row>>();

  constructor(replica: Replica, memory: Memory) {
    this.replica = replica;
    this.#memory = memory;
    for (const uuid of memory.keys()) if (!replica.row(uuid)) memory.delete(uuid);
  }

  /** Returns whether the row came or went, or its key or marks changed. */
  index(row: Row): boolean {
    const table = row.table.name;
    const rules = this.replica.row(row.uuid) && ovnTables[table];
    const before = this.#facts.get(row);
    const now = rules && { key: rules.key(row.columns), marked: rules.isOurs(row.columns) };
    if (before?.key === now?.key && before?.marked === now?.marked) return false;
    if (before) {
      const id = itemId({ table, key: before.key });
      this.#byKey.get(id)?.delete(row);
      if (this.#byKey.get(id)?.size === 0) this.#byKey.delete(id);
    }
    if (now) {
      const id = itemId({ table, key: now.key });
      this.#byKey.set(id, (this.#byKey.get(id) ?? new Set<Row>()).add(row));
      this.#facts.set(row, now);
    } else {
      this.#facts.delete(row);
      this.#memory.delete(row.uuid);
    }
    return true;
  }

  /** Undefined for a row that has gone. */
  keyOf(row: Row): string | undefined {
    return this.#facts.get(row)?.key;
  }

  withKey(table: string, key: string): ReadonlySet<Row> {
    return this.#byKey.get(itemId({ table, key })) ?? NONE;
  }

  isLocal(row: Row): boolean {
    return isLocal(this.replica.schema, row.table.name);
  }

  /** A local row, such as an ACL, is never ours under another's parent, whatever its marks. */
  isOurs(row: Row | undefined): boolean {
    const facts = row && this.#facts.get(row);
    if (!facts) return false;
    if (!facts.marked && !this.#memory.has(row.uuid)) return false;
    return !this.isLocal(row) || this.holdersOf(row).some(([holder]) => this.isOurs(holder));
  }

  holdersOf(row: Row): [Row, Column][] {
    return [...this.replica.referencesTo(row)].filter(([, column]) => holdsChildren(column));
  }

  /** The rows that this one refers to. One in a table that is not copied is undefined. */
  *targetsOf(row: Row, through: (column: Column) => boolean): Iterable<Row | undefined> {
    for (const column of row.table.columns.values()) {
      if (column.refers && through(column))
        for (const uuid of row.get(column.name).keys()) yield this.replica.row(uuid);
    }
  }
}
