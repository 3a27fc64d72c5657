/** The northbound tables that Rackwire writes: what names a row, and which rows are its own. */
import type { Cell } from "./ovn.ts";

/** A row's columns, references aside. An optional column is its atom, or absent or `[]` when it has none. */
export type Columns = Record<string, Cell | undefined>;

export interface OvnTable {
  key(columns: Columns): string;
  /** A child whose key is unique in the whole table, so that other rows can refer to it. */
  global?: true;
  /** Whether a row that nothing wants may be deleted. It goes by Neutron's marks, so Neutron's rows are adopted. */
  isOurs(columns: Columns): boolean;
  /** Columns that OVN itself writes. Every other column of an own row is held to what is wanted. */
  leftAlone?: string[];
}

export function externalId({ external_ids }: Columns, key: string): string | undefined {
  if (typeof external_ids !== "object" || Array.isArray(external_ids)) return undefined;
  return Object.hasOwn(external_ids, key) ? String(external_ids[key]) : undefined;
}

const byName = ({ name }: Columns) => String(name);
const marked = (key: string) => (columns: Columns) => externalId(columns, key) !== undefined;

export const ovnTables: Record<string, OvnTable> = {
  Logical_Switch: { key: byName, isOurs: marked("neutron:network_name") },
  Logical_Switch_Port: {
    key: byName,
    global: true,
    isOurs: marked("neutron:network_name"),
    leftAlone: ["up", "dynamic_addresses"],
  },
  Port_Group: { key: byName, isOurs: marked("neutron:security_group_id") },
};
