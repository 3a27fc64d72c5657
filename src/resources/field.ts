/** The vocabulary of resource definitions: all that is true of one field, said in one place. */
import type { AnySQLiteColumn } from "drizzle-orm/sqlite-core";
import type { GenericSchema } from "valibot";
import type { JsonObject } from "../json.ts";

export interface Traits<Value> {
  /** Validates and converts what a user sends. Without it, the field is read-only. */
  input?: GenericSchema<unknown, Value>;
  /** When a user may set it, if not always. */
  only?: "create" | "update";
  /** A user must give it, and cannot remove it. */
  required?: true;
  /** A user may leave it out or remove it, but null is refused rather than taken for that. */
  neverNull?: true;
  /** The policy rule for changing it, if not the resource's general one. */
  policy?: string;
  /** The first API version that has it. */
  since?: number;
  /** The first API version in which lists can be filtered by its value. */
  filter?: number;
  /** In an API without versions: lists can be filtered, or sorted, by its value. */
  filterable?: true;
  sortable?: true;
  /** Its name in the API, if that is not its column's: `router:external`. */
  as?: string;
  /** Shown in brief lists. */
  summary?: true;
  /** Stored, but never shown. */
  internal?: true;
  /** Shown, but not stored: it has its initial value unless a view derives another. */
  virtual?: true;
  unique?: true;
  /** `sparse` leaves out the rows where it is null, which makes their writes cheaper. */
  index?: true | "sparse";
  references?: () => AnySQLiteColumn;
}

export interface Field<Value = unknown> extends Traits<Value> {
  type: "text" | "integer" | "boolean" | "json" | "time";
  /** Its value in a new row, and after a user removes it. Null makes the column nullable. */
  initial: Value;
}

export type Fields = Record<string, Field>;
export type Values<Of extends Fields> = { [Name in keyof Of]: Of[Name]["initial"] };

const maker =
  <Value>(type: Field["type"], initial: Value) =>
  (traits: Traits<Value> = {}): Field<Value> => ({ type, initial, ...traits });

export const text = maker<string>("text", "");
export const optionalText = maker<string | null>("text", null);
export const integer = maker<number>("integer", 0);
export const optionalInteger = maker<number | null>("integer", null);
export const optionalFlag = maker<boolean | null>("boolean", null);
export const document = maker<JsonObject>("json", Object.freeze({}));
/** Milliseconds since the epoch. */
export const time = maker<number | null>("time", null);

export const flag = (initial: boolean, traits?: Traits<boolean>) => maker("boolean", initial)(traits);
/** Text from a closed set, which only Rackwire's own code writes. */
export const choice = <Value extends string | null>(initial: Value, traits?: Traits<Value>) =>
  maker("text", initial)(traits);
export const json = <Value>(initial: Value, traits?: Traits<Value>) => maker("json", initial)(traits);
