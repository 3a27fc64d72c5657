import { type SQL, sql } from "drizzle-orm";
import { sqliteTable, text } from "drizzle-orm/sqlite-core";
import { cached } from "../../db/cached.ts";
import type { Query } from "../../db/database.ts";

export const htpasswdTable = sqliteTable("htpasswd_users", {
  name: text().primaryKey(),
  hash: text().notNull(),
  role: text().notNull(),
});

export interface HtpasswdUser {
  name: string;
  hash: string;
  role: string;
}

export const htpasswdUsers = (): Query<HtpasswdUser[]> => ({
  statement: sql`select name, hash, role from ${htpasswdTable} order by name`,
  decode: (rows) =>
    rows.map((row) => ({ name: String(row.name), hash: String(row.hash), role: String(row.role) })),
});

/** Every HTTP Basic request looks here first. */
export const currentHtpasswdUsers = cached(htpasswdUsers);

export const replaceUsers = (users: HtpasswdUser[]): SQL[] => [
  sql`delete from ${htpasswdTable}`,
  sql`insert into ${htpasswdTable} (name, hash, role)
    select value ->> 'name', value ->> 'hash', value ->> 'role' from json_each(${JSON.stringify(users)})`,
];
