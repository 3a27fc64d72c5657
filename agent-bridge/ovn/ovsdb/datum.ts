/** A column's value, in one form for atoms, sets and maps, and its forms on the wire and in the protocol. */
import type { Cell } from "../../../src/bridges/protocol/ovn.ts";
import type { AtomType, Column } from "./schema.ts";

export type Atom = string | number | boolean;
/** A set's members map to `true`. An atom is a set of one, or of none when it has its type's default. */
export type Datum = Map<Atom, Atom>;

export const EMPTY: ReadonlyMap<Atom, Atom> = new Map();
/** Starts the name of a row that the same transaction inserts. No UUID starts so. */
export const NEW_ROW = "new";

const DEFAULTS = {
  string: "",
  integer: 0,
  real: 0,
  boolean: false,
  uuid: "00000000-0000-0000-0000-000000000000",
} satisfies Record<AtomType, Atom>;

const isAtomic = (column: Column) => column.single && column.required;

function withoutDefault(column: Column, datum: Datum): Datum {
  if (isAtomic(column)) datum.delete(DEFAULTS[column.key]);
  return datum;
}

function readAtom(wire: unknown): Atom {
  const atom: unknown = Array.isArray(wire) ? wire[1] : wire;
  if (typeof atom === "string" || typeof atom === "number" || typeof atom === "boolean") return atom;
  throw new TypeError("Expected an atom.");
}

export function fromWire(column: Column, wire: unknown): Datum {
  const datum: Datum = new Map();
  if (!Array.isArray(wire) || wire[0] === "uuid") datum.set(readAtom(wire), true);
  else if (wire[0] === "set") for (const member of wire[1]) datum.set(readAtom(member), true);
  else for (const [key, value] of wire[1]) datum.set(readAtom(key), readAtom(value));
  return withoutDefault(column, datum);
}

function writeAtom(type: AtomType, atom: Atom): unknown {
  if (type !== "uuid") return atom;
  return [String(atom).startsWith(NEW_ROW) ? "named-uuid" : "uuid", atom];
}

export function setToWire(column: Column, members: Iterable<Atom>): unknown {
  return ["set", Array.from(members, (member) => writeAtom(column.key, member))];
}

export function toWire(column: Column, datum: ReadonlyMap<Atom, Atom>): unknown {
  if (column.value) return ["map", [...datum]];
  if (isAtomic(column) && datum.size === 0) return writeAtom(column.key, DEFAULTS[column.key]);
  return setToWire(column, datum.keys());
}

/** OVSDB cannot store a zero or half a surrogate pair, and drops the connection that sends one. */
export const storable = (text: string): string =>
  /[\0\uD800-\uDFFF]/.test(text) ? text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD") : text;

/** What cannot be converted is left as it is, for the server to refuse. */
function convert(type: AtomType, atom: Atom): Atom {
  if (type === "string" || type === "uuid") return storable(String(atom));
  if (typeof atom !== "string") return atom;
  if (type === "boolean" && /^(true|false)$/.test(atom)) return atom === "true";
  return /^-?\d+$/.test(atom) ? Number(atom) : storable(atom);
}

export function fromCell(column: Column, cell: Cell | undefined): Datum {
  const datum: Datum = new Map();
  if (cell === undefined) return datum;
  if (typeof cell !== "object") datum.set(convert(column.key, cell), true);
  else if (Array.isArray(cell)) for (const member of cell) datum.set(convert(column.key, member), true);
  else {
    for (const [key, value] of Object.entries(cell))
      datum.set(convert(column.key, key), convert(column.value ?? "string", value));
  }
  return withoutDefault(column, datum);
}

export function toCell(column: Column, datum: ReadonlyMap<Atom, Atom>): Cell | undefined {
  if (column.value) return Object.fromEntries(datum);
  const members = [...datum.keys()];
  if (!column.single) return members;
  return members[0] ?? (column.required ? DEFAULTS[column.key] : undefined);
}
