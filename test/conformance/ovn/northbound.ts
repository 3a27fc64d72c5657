/** A northbound database as a flat list of values by path, with labels in place of all that is made up. */
import * as v from "valibot";
import { type Columns, ovnTables } from "../../../src/bridges/protocol/ovn-tables.ts";

const dumpedTable = v.object({
  caption: v.string(),
  headings: v.array(v.string()),
  data: v.array(v.array(v.unknown())),
});

const MADE_UP = /[0-9a-f]{8}([-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|[0-9a-f]*[.:][0-9a-f.:]+[0-9a-f]/g;
/** Lists within a text, whose order means nothing. */
const UNORDERED: Record<string, string> = { "neutron:security_group_ids": " ", "virtual-parents": "," };

interface Row {
  table: string;
  columns: Columns;
  references: Record<string, string[]>;
}

function rowsOf(dump: string, labels: Map<string, string>): Map<string, Row> {
  const relabel = (atom: unknown) =>
    String(atom)
      // Which of two equal gateways comes first is left to chance.
      .replace(/^gateway(-2)?$/, "<gateway>")
      .replace(MADE_UP, (found) => {
        const label = labels.get(found.replaceAll("_", "-"));
        return label ? `<${label}>` : found;
      });
  const sorted = (key: string, text: string) => {
    const separator = UNORDERED[key];
    return separator ? text.split(separator).sort().join(separator) : text;
  };
  const rows = new Map<string, Row>();
  for (const line of dump.trim().split("\n")) {
    const { caption, headings, data } = v.parse(dumpedTable, JSON.parse(line));
    const table = caption.replace(/ table$/, "");
    for (const cells of table === "NB_Global" ? [] : data) {
      const row: Row = { table, columns: {}, references: {} };
      for (const [index, column] of headings.entries()) {
        const cell = cells[index];
        const [form, content] = Array.isArray(cell) ? cell : [];
        const items = form === "set" || form === "map" ? content : [cell];
        if (column === "_uuid") rows.set(content, row);
        else if (form === "map") {
          const pairs: [string, unknown][] = items;
          const entries = pairs.map(([key, value]) => [relabel(key), sorted(key, relabel(value))]);
          row.columns[column] = Object.fromEntries(entries);
        } else if (Array.isArray(items[0])) row.references[column] = items.map(([, uuid]: string[]) => uuid);
        else if (items.length > 0) row.columns[column] = items.map(relabel).sort().join(" | ");
      }
    }
  }
  return rows;
}

/** `dump` is what `ovsdb-client --format=json dump` prints. A path reads `Table name: column key`. */
export function valuesOf(dump: string, labels: Map<string, string>): Map<string, string> {
  const rows = rowsOf(dump, labels);
  const holders = new Map(
    [...rows.values()].flatMap((row) =>
      Object.values(row.references).flatMap((ids) => ids.map((id) => [id, row] as const)),
    ),
  );
  const keyOf = ({ table, columns }: Row) =>
    table === "HA_Chassis" ? columns.priority : (ovnTables[table]?.key(columns) ?? JSON.stringify(columns));
  const nameOf = (uuid: string) => {
    const [row, holder] = [rows.get(uuid), holders.get(uuid)];
    if (!row) return uuid;
    const isNamedByHolder = /^(HA_Chassis|Meter_Band|NAT|Logical_Router_Static_Route)$/.test(row.table);
    return `${row.table} ${keyOf(row)}${holder && isNamedByHolder ? ` in ${keyOf(holder)}` : ""}`;
  };

  const values = new Map<string, string>();
  for (const [uuid, { columns, references }] of rows) {
    let name = nameOf(uuid);
    while (values.has(name)) name += " again";
    values.set(name, "there");
    for (const [column, cell] of Object.entries(columns)) {
      const entries = typeof cell === "object" ? Object.entries(cell) : [["", cell]];
      for (const [key, value] of entries) values.set(`${name}: ${column} ${key}`.trim(), String(value));
    }
    for (const [column, ids] of Object.entries(references)) {
      for (const id of ids) values.set(`${name}: ${column} -> ${nameOf(id)}`, "there");
    }
  }
  return values;
}
