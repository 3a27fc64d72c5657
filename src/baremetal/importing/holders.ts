import { sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Database } from "../../db/database.ts";
import { conflict } from "../../errors.ts";
import type { Planned } from "../../imports/interface.ts";
import type { JsonObject } from "../../json.ts";

interface Unique {
  subject: string;
  table: SQLiteTable;
  unique?: string[][];
}

/** Who has each unique value, now or once the earlier items are written. */
export class Holders {
  readonly #kind: Unique;
  readonly #planned: Planned;
  readonly #stored = new Map<string, unknown>();

  constructor(kind: Unique, planned: Planned) {
    this.#kind = kind;
    this.#planned = planned;
  }

  async read(db: Database, rows: JsonObject[]): Promise<void> {
    const { table, unique = [] } = this.#kind;
    if (unique.length === 0) return;
    const queries = unique.map((columns) => {
      const among = columns.map(
        (name) =>
          sql`${sql.identifier(name)} in (select value from json_each(${JSON.stringify(rows.map((row) => row[name]))}))`,
      );
      return sql`select uuid, ${sql.raw(columns.join(", "))} from ${table} where ${sql.join(among, sql` and `)}`;
    });
    for (const row of (await db.batch(queries)).flat())
      for (const { key } of this.#claims(row)) this.#stored.set(key, row.uuid);
  }

  require(row: JsonObject): void {
    for (const { key, columns } of this.#claims(row)) {
      const holder = this.#planned.get(key) ?? this.#stored.get(key);
      if (holder && holder !== row.uuid)
        throw conflict(`Its ${columns.join(" and ")} is taken: ${holder} has the same in Rackwire.`);
    }
  }

  move(before: JsonObject | undefined, row: JsonObject): void {
    for (const { key } of this.#claims(before ?? {})) this.#planned.set(key, false);
    for (const { key } of this.#claims(row)) this.#planned.set(key, row.uuid);
  }

  #claims(row: JsonObject) {
    const { subject, unique = [] } = this.#kind;
    return unique
      .filter((columns) => columns.every((name) => (row[name] ?? null) !== null))
      .map((columns) => ({
        columns,
        key: `${subject} ${columns} ${JSON.stringify(columns.map((name) => row[name]))}`,
      }));
  }
}
