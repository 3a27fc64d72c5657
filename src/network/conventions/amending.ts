import { sql } from "drizzle-orm";
import { toStored } from "../../resources/table.ts";
import type { Batch, Collection, Stored } from "./definition.ts";

/** Stores these fields of many rows in one statement, and logs each row. Unlike `batch.update`, it runs no hook. */
export function amend<Row extends Stored>(
  batch: Batch,
  of: Collection<Row>,
  rows: NoInfer<Row>[],
  names: (keyof NoInfer<Row> & string)[],
): void {
  if (rows.length === 0) return;
  const { table, entries } = of.resource;
  const fields = entries.filter(([name]) => names.includes(name));
  const values = rows.map((row) => [row.uuid, ...fields.map(([name, field]) => toStored(field, row[name]))]);
  const assignments = fields.map(
    ([name], at) => sql`${sql.identifier(name)} = value ->> ${sql.raw(`${at + 1}`)}`,
  );
  batch.unchanged(of, rows);
  batch.write(
    sql`update ${table} set ${sql.join(assignments, sql`, `)}
      from json_each(${JSON.stringify(values)}) where uuid = value ->> 0`,
  );
  batch.touch(
    of,
    rows.map((row) => row.uuid),
  );
}
