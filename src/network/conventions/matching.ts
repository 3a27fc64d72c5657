/** Conditions on one column, in the forms that let SQLite use its index. */
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";

/** With one value, an index also gives its rows in the order of their creation. */
export const equalsOneOf = (column: SQLWrapper, values: unknown[]): SQL =>
  values.length === 1 ? sql`${column} = ${values[0]}` : isAmong(column, values);

/** It repeats the condition of `byName`, where that holds. */
export const equalsText = (column: SQLWrapper, values: string[]): SQL =>
  values.includes("")
    ? equalsOneOf(column, values)
    : sql`(${equalsOneOf(column, values)} and ${column} != '')`;
