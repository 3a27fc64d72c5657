/** A query field is declared once. Lists, `/2/query`, its filters and its field definitions all follow from that. */
import type { Context } from "../../context.ts";
import { serialNumber } from "../conventions/record.ts";

/** What a getter gives in place of a value. `status` is upstream's number for the cause. */
export class Absence {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

export const UNKNOWN = new Absence(1);
/** The host cannot be asked, or does not say. */
export const NO_DATA = new Absence(2);
/** The item has no such thing. */
export const UNAVAILABLE = new Absence(3);
export const OFFLINE = new Absence(4);

export type Kind = "text" | "bool" | "number" | "float" | "unit" | "timestamp" | "other" | "unknown";

/** What a filter needs of a field. */
export interface Operand<Item> {
  get(item: Item): unknown;
  /** A host name equals its first labels too, and a pair of seconds and microseconds counts as its seconds. */
  comparedAs?: "host name" | "seconds";
}

export interface Field<Item> extends Operand<Item> {
  title: string;
  kind: Kind;
  doc: string;
}

export type Fields<Item> = Record<string, Field<Item>>;

/** A getter that gives undefined means `UNAVAILABLE`. */
export const field = <Item>(
  title: string,
  kind: Kind,
  doc: string,
  get: (item: Item) => unknown,
): Field<Item> => ({
  title,
  kind,
  doc,
  get(item) {
    const value = get(item);
    return value === undefined ? UNAVAILABLE : value;
  },
});

export const hostNameField = <Item>(
  title: string,
  doc: string,
  get: (item: Item) => unknown,
): Field<Item> => ({
  ...field(title, "text", doc, get),
  comparedAs: "host name",
});

export type Key = string | number;

/** What a request needs, so that a source can read less. It may always give more. */
export interface Wanted {
  /** Values of the source's `key`, or uuids. Undefined for all items. */
  keys: Key[] | undefined;
  fields: string[];
}

export const uses = ({ fields }: Wanted, ...names: string[]) => names.some((name) => fields.includes(name));

export interface Source<Item> {
  /** The field by which items are named. */
  key: string;
  fields: Fields<Item>;
  /** In the order of answers. */
  read(context: Context, wanted: Wanted): Promise<Item[]>;
  /**
   * For a source whose items may not all fit in memory: the keys of those that may pass the filter, in the order
   * of answers. Undefined if these fields are few enough to read at once.
   */
  list?(context: Context, fields: string[], filter?: unknown): Promise<Key[]> | undefined;
}

interface Recorded {
  uuid: string;
  tags: string[];
  revision: number;
  created_at: number | null;
  updated_at: number | null;
}

export const creationTime = (row: Recorded) => Number(row.created_at) / 1000;
export const changeTime = (row: Recorded) => Number(row.updated_at ?? row.created_at) / 1000;

export const recordFields = <Item>(noun: string, rowOf: (item: Item) => Recorded): Fields<Item> => ({
  ctime: field("CTime", "timestamp", "When it was created", (item) => creationTime(rowOf(item))),
  mtime: field("MTime", "timestamp", "When it was last changed", (item) => changeTime(rowOf(item))),
  uuid: field("UUID", "text", `${noun} UUID`, (item) => rowOf(item).uuid),
  serial_no: field("SerialNo", "number", "Rises with each change", (item) => serialNumber(rowOf(item))),
  tags: field("Tags", "other", "Tags", (item) => rowOf(item).tags),
});
