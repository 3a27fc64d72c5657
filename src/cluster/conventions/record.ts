/** What the cluster's records have in common. */
import { eq, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { Entry } from "../../changelog/store.ts";
import type { Plan } from "../../db/change.ts";
import type { Query } from "../../db/database.ts";

export interface Named {
  uuid: string;
  name: string;
  revision: number;
}

/** A part of one atomic change. */
export type Changes = Partial<Omit<Plan<unknown>, "result" | "isOvertaken">>;

export const together = (...parts: (Changes | undefined)[]): Required<Changes> => ({
  writes: parts.flatMap((part) => part?.writes ?? []),
  entries: parts.flatMap((part) => part?.entries ?? []),
  nudges: parts.some((part) => part?.nudges),
  onDuplicate: (columns) => parts.map((part) => part?.onDuplicate?.(columns)).find(Boolean),
});

export const recordEntry = (
  kind: string,
  action: string,
  { uuid, name, primary_node }: Omit<Named, "revision"> & { primary_node?: string },
): Entry => ({
  type: `cluster.${kind}.${action}`,
  resourceId: uuid,
  relatedId: primary_node,
  payload: { name },
});

export const serialNumber = (row: Pick<Named, "revision">): number => row.revision + 1;

interface HostNamed<Row> {
  table: Record<"name" | "uuid", SQLiteColumn>;
  all(where: SQL | undefined): Query<Row[]>;
}

/** A host name may be cut short at a dot, if only one name begins so. */
export function byHostName<Row extends Named>(of: HostNamed<Row>, given: string): Query<Row | undefined> {
  const { name, uuid } = of.table;
  const wanted = given.toLowerCase();
  // "/" is the character after ".".
  const longer = sql`(${name} > ${`${wanted}.`} and ${name} < ${`${wanted}/`})`;
  const { statement, decode } = of.all(or(eq(name, wanted), eq(uuid, wanted), longer));
  return {
    statement,
    decode(raws) {
      const rows = decode(raws);
      return rows.length === 1 ? rows[0] : rows.find((row) => row.name === wanted);
    },
  };
}
