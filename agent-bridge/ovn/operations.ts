/** Turns changes into the operations of one transaction. */
import type { Change, Handle } from "./change.ts";
import type { Operation } from "./ovsdb/connection.ts";
import { type Atom, type Datum, setToWire, toWire } from "./ovsdb/datum.ts";
import { Row } from "./ovsdb/replica.ts";
import { type Column, holdsChildren, type Table } from "./ovsdb/schema.ts";

type Edits = Map<Column, { remove: Set<Atom>; add: Datum }>;

const whereUuid = (uuid: string): unknown[] => [["_uuid", "==", ["uuid", uuid]]];

/** Sets one key of a map, and leaves the others to whoever writes them. */
export function settingKey({ table, uuid }: Row, column: string, key: string, value: string): Operation {
  const mutations = [
    [column, "delete", key],
    [column, "insert", ["map", [[key, value]]]],
  ];
  return { op: "mutate", table: table.name, where: whereUuid(uuid), mutations };
}

/** The server goes through a whole set for each mutation of it, so all edits of a column become one. */
function merged(changes: Change[]) {
  const rows = new Map<Handle, { table: Table; edits: Edits }>();
  for (const { table, row, column, remove, add } of changes.flatMap(({ edits }) => edits)) {
    const edits: Edits = rows.get(row)?.edits ?? new Map();
    const edit = edits.get(column) ?? { remove: new Set(), add: new Map() };
    for (const member of remove.keys()) edit.remove.add(member);
    for (const [member, value] of add) edit.add.set(member, value);
    rows.set(row, { table, edits: edits.set(column, edit) });
  }
  return rows;
}

function newValues(edits: Iterable<[Column, { add: Datum }]>) {
  return Object.fromEntries(Array.from(edits, ([column, { add }]) => [column.name, toWire(column, add)]));
}

function updates(table: string, uuid: string, edits: Edits): Operation[] {
  const where = whereUuid(uuid);
  const isReplaced = (column: Column) => column.single && (!column.refers || !!edits.get(column)?.add.size);
  const replaced = [...edits].filter(([column]) => isReplaced(column));
  const mutations = [...edits].flatMap(([column, { remove, add }]) => {
    if (isReplaced(column)) return [];
    const removing = remove.size > 0 ? [[column.name, "delete", setToWire(column, remove)]] : [];
    const adding = add.size > 0 ? [[column.name, "insert", toWire(column, add)]] : [];
    // A set's size is checked after each mutation, and inserting a key that a map has does nothing.
    return column.required && !column.value ? [...adding, ...removing] : [...removing, ...adding];
  });
  return [
    ...(replaced.length > 0 ? [{ op: "update", table, where, row: newValues(replaced) }] : []),
    ...(mutations.length > 0 ? [{ op: "mutate", table, where, mutations }] : []),
  ];
}

/** It matches nothing if the row has gained a child meanwhile, which might be another's. */
function deletion(row: Row): Operation {
  const unchanged = [...row.table.columns.values()]
    .filter(holdsChildren)
    .map((column) => [column.name, "==", toWire(column, row.get(column.name))]);
  return { op: "delete", table: row.table.name, where: [...whereUuid(row.uuid), ...unchanged] };
}

/** The inserts come first, in the order of their changes. */
export function operationsFor(changes: Change[]): Operation[] {
  const rows = merged(changes);
  const inserts: Operation[] = [];
  const deletes: Operation[] = [];
  for (const { action, subject, table, row } of changes) {
    if (action === "insert") {
      const values = newValues(rows.get(row)?.edits ?? []);
      inserts.push({ op: "insert", table: table.name, "uuid-name": row, row: values });
      rows.delete(row);
    } else if (action === "delete" && subject instanceof Row && table.root) deletes.push(deletion(subject));
  }
  return [
    ...inserts,
    ...deletes,
    ...[...rows].flatMap(([uuid, { table, edits }]) => updates(table.name, uuid, edits)),
  ];
}
