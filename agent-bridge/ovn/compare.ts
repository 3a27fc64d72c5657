/** Compares a wanted row with the one that stands for it. */
import { ovnTables } from "../../src/bridges/protocol/ovn-tables.ts";
import { type Change, type Edit, type Handle, only, unlink } from "./change.ts";
import type { Matching } from "./matching.ts";
import { type Atom, type Datum, EMPTY, fromCell, toCell } from "./ovsdb/datum.ts";
import type { Row } from "./ovsdb/replica.ts";
import { type Column, holdsChildren } from "./ovsdb/schema.ts";
import type { Item } from "./wanted.ts";

/** Undefined for a row that will not exist once the transaction has committed. */
export type Locate = (item: Item) => Handle | undefined;

type Members = Pick<Edit, "remove" | "add">;

/** Undefined if nothing differs, or the row must wait for its parent. */
export function compare(matching: Matching, item: Item, locate: Locate): Change | undefined {
  const table = matching.found.replica.schema.tables.get(item.table);
  const handle = locate(item);
  if (!table || !handle) return undefined;
  const row = matching.rowOf(item);
  const leftAlone = (row && ovnTables[item.table]?.leftAlone) ?? [];
  const edits = table.root ? [] : placements(matching, item, handle, locate);
  for (const column of table.columns.values()) {
    if (leftAlone.includes(column.name) || column.refers?.root === false) continue;
    const found = row?.get(column.name) ?? EMPTY;
    const members = column.refers
      ? references(matching, item, column, found, locate)
      : values(matching, item, column, found);
    if (members && members.remove.size + members.add.size > 0)
      edits.push({ table, row: handle, column, ...members });
  }
  if (row && edits.length === 0) return undefined;
  return { subject: item, action: row ? "update" : "insert", table, key: item.key, row: handle, edits };
}

function values(matching: Matching, item: Item, column: Column, found: Edit["add"]): Members | undefined {
  const declared = item.declaration?.row.columns[column.name];
  const keep = ovnTables[item.table]?.keeping?.[column.name];
  const cell = keep && declared !== undefined ? keep(declared, toCell(column, found)) : declared;
  const shared = item.entries.get(column.name);
  if (cell === undefined && !shared && found.size === 0) return undefined;
  const own = fromCell(column, cell);
  if (!shared)
    return found.size === 0
      ? { remove: EMPTY, add: own }
      : { remove: without(found, own), add: without(own, found) };

  const doubts = matching.doubtfulKeys.get(item) ?? new Map<string, Set<Atom>>();
  const keys = doubts.get(column.name) ?? new Set([...found.keys(), ...own.keys(), ...shared.keys()]);
  matching.doubtfulKeys.set(item, doubts.set(column.name, keys));
  const remove: Datum = new Map();
  const add: Datum = new Map();
  for (const key of keys) {
    const parts = shared.get(String(key));
    const wanted = parts ? joined([...parts, String(own.get(key) ?? "")]) : own.get(key);
    const present = found.get(key);
    if (wanted === present) keys.delete(key);
    else {
      if (present !== undefined) remove.set(key, present);
      if (wanted !== undefined) add.set(key, wanted);
    }
  }
  return { remove, add };
}

function without(datum: Edit["add"], other: Edit["add"]): Edit["add"] {
  let rest: Datum | undefined;
  for (const [key, value] of datum) if (other.get(key) !== value) rest = (rest ?? new Map()).set(key, value);
  return rest ?? EMPTY;
}

function joined(parts: string[]): string {
  return [...new Set(parts.flatMap((part) => part.split(" ")).filter(Boolean))].sort().join(" ");
}

/** A reference to another's row stays, unless it takes the only place. */
function references(
  matching: Matching,
  item: Item,
  column: Column,
  found: Edit["add"],
  locate: Locate,
): Members | undefined {
  if (found.size === 0 && !item.targets.has(column.name)) return undefined;
  const targets = [...(item.targets.get(column.name)?.keys() ?? [])];
  const wanted = new Set<Atom>(targets.flatMap((target) => locate(target) ?? []));
  const mustGo = (uuid: Atom) =>
    (column.single && wanted.size > 0) || matching.found.isOurs(matching.found.replica.row(uuid));
  return {
    remove: new Map([...found].filter(([uuid]) => !wanted.has(uuid) && mustGo(uuid))),
    add: new Map([...wanted].filter((handle) => !found.has(handle)).map((handle) => [handle, true])),
  };
}

/** Puts a child in the rows that should refer to it, and takes it out of those that should not. */
function placements(matching: Matching, item: Item, handle: Handle, locate: Locate): Edit[] {
  const { found } = matching;
  const edits: Edit[] = [];
  for (const source of item.sources) {
    const table = found.replica.schema.tables.get(source.table);
    const row = locate(source);
    if (!table || !row) continue;
    for (const [name, targets] of source.targets) {
      const column = table.columns.get(name);
      const present = matching.rowOf(source)?.get(name) ?? EMPTY;
      if (column && targets.has(item) && !present.has(handle))
        edits.push({ table, row, column, remove: column.single ? present : EMPTY, add: only(handle) });
    }
  }
  const child = matching.rowOf(item);
  if (!child) return edits;
  const parent = item.declaration?.parent;
  for (const [source, column] of found.replica.referencesTo(child)) {
    if (matching.itemOf(source)?.targets.get(column.name)?.has(item)) continue;
    // Let go before its parent can take it, the row would be collected.
    if (holdsChildren(column) && parent && !locate(parent)) continue;
    if (mayUnlink(matching, source, column, child)) edits.push(unlink(source, column, handle));
  }
  return edits;
}

/** The one edit of another's row: a port can be in only one switch or router, so ours is taken back. */
export function mayUnlink({ found }: Matching, source: Row, column: Column, target: Row): boolean {
  return found.isOurs(source) || (holdsChildren(column) && !found.isLocal(target));
}
