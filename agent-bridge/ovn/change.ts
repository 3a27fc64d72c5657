/** What it takes to put one row right, and how that reads in a plan. */
import type { Difference } from "../../src/bridges/protocol/ovn.ts";
import { OWN_MARK } from "../../src/bridges/protocol/ovn-tables.ts";
import type { Subject } from "./matching.ts";
import { type Atom, type Datum, EMPTY, toCell } from "./ovsdb/datum.ts";
import { Row } from "./ovsdb/replica.ts";
import type { Column, Table } from "./ovsdb/schema.ts";

const MAX_SHOWN_LENGTH = 500;

/** A row's UUID, or its name in the transaction that inserts it. */
export type Handle = string;

/** Members that one column loses and gains. The row may be another's, as when a port joins its switch. */
export interface Edit {
  table: Table;
  row: Handle;
  column: Column;
  remove: ReadonlyMap<Atom, Atom>;
  add: ReadonlyMap<Atom, Atom>;
}

export interface Change {
  subject: Subject;
  action: Difference["action"];
  table: Table;
  key: string;
  row: Handle;
  edits: Edit[];
}

export const only = (member: Atom): Datum => new Map([[member, true]]);

export function unlink(source: Row, column: Column, target: Handle): Edit {
  return { table: source.table, row: source.uuid, column, remove: only(target), add: EMPTY };
}

/** Neutron lets the first lag, and never sets the second. */
const BOOKKEEPING: Atom[] = ["neutron:revision_number", ...Object.keys(OWN_MARK)];

/** Whether it changes only what no program reads but the control plane. */
export const isBookkeeping = ({ edits }: Change): boolean =>
  edits.every(
    ({ column, remove, add }) =>
      column.name === "external_ids" &&
      [...remove.keys(), ...add.keys()].every((key) => BOOKKEEPING.includes(key)),
  );

/** Of a set or a map, only the members that differ are shown. */
export function describe({ subject, action, table, key, row, edits }: Change): Difference {
  const unit = subject instanceof Row ? null : (subject.declaration?.unit ?? null);
  const difference = { action, table: table.name, key: key.slice(0, MAX_SHOWN_LENGTH), unit };
  if (action !== "update") return difference;
  const columns: NonNullable<Difference["columns"]> = {};
  for (const edit of edits) {
    const { column, remove, add } = edit;
    const isOwn = edit.row === row;
    const name = isOwn ? column.name : `${edit.table.name}.${column.name}`;
    const show = (datum: Edit["add"], earlier = "") => {
      if (isOwn) return JSON.stringify(toCell(column, datum) ?? []).slice(0, MAX_SHOWN_LENGTH);
      return `${earlier} ${datum.has(row) ? `in ${edit.row}` : ""}`.trim().slice(0, MAX_SHOWN_LENGTH);
    };
    columns[name] = { found: show(remove, columns[name]?.found), wanted: show(add, columns[name]?.wanted) };
  }
  return { ...difference, columns };
}
