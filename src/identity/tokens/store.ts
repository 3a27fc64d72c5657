/**
 * Revocations. Each names a subject (a user, a project, one token, ...) and has a mark, which is higher than
 * any before it. A token carries the highest mark that there was before its rights were read, and is void if
 * one of its subjects has a higher one. So the database's order decides, and no clock or race does.
 */
import { type SQL, sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Query } from "../../db/database.ts";

export const revocations = sqliteTable(
  "revocations",
  {
    subject: text().primaryKey(),
    /** The only user whose tokens it concerns, if there is one. */
    user_id: text(),
    /** Never below the time of writing, so it also tells the row's age, and still rises after a restore. */
    mark: integer().notNull(),
  },
  (table) => [index("revocations_mark").on(table.mark)],
);

export type Revocations = ReadonlyMap<string, number>;

export const EVERY_TOKEN = "*";
export const roleSubject = (name: string) => `role:${name}`;
export const assignmentSubject = (userId: string, scopeId: string) => `${userId}@${scopeId}`;

export const MOST_REVOCATIONS = { ofOneUser: 200, inAll: 10_000 };

const highestMark = sql`(select coalesce(max(mark), 0) from ${revocations})`;

export const latestMark = (): Query<number> => ({
  statement: sql`select ${highestMark} as mark`,
  decode: ([row]) => Number(row?.mark),
});

export const allRevocations = (): Query<Revocations> => ({
  statement: sql`select subject, mark from ${revocations}`,
  decode: (rows) => new Map(rows.map((row) => [String(row.subject), Number(row.mark)])),
});

const write = (subject: string, userId: string | null, when: SQL): SQL =>
  sql`insert or replace into ${revocations} (subject, user_id, mark)
    select ${subject}, ${userId}, max(${Date.now()}, ${highestMark} + 1) where ${when}`;

/** Once there are too many rows `among` these, one wider revocation replaces them. */
const fold = (wider: string, userId: string | null, among: SQL, most: number): SQL[] => [
  write(wider, userId, sql`(select count(*) from ${revocations} where ${among}) > ${most}`),
  sql`delete from ${revocations}
    where ${among} and mark < (select mark from ${revocations} where subject = ${wider})`,
];

/** The writes that void the subject's tokens. Every isolate holds the whole list, so they also bound it. */
export const revoke = (subject: string, userId: string | null = null): SQL[] => [
  write(subject, userId, sql`true`),
  ...(userId === null ? [] : fold(userId, userId, sql`user_id = ${userId}`, MOST_REVOCATIONS.ofOneUser)),
  ...fold(EVERY_TOKEN, null, sql`true`, MOST_REVOCATIONS.inAll),
];

export const revokeUser = (userId: string): SQL[] => revoke(userId, userId);

export const removeRevocationsBefore = (time: number): SQL =>
  sql`delete from ${revocations} where mark < ${time}`;
