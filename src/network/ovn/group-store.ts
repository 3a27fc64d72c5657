/** The two tables of chassis groups, which are read and written alike. */
import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { Query } from "../../db/database.ts";
import { isAmong } from "../../resources/page.ts";

type Groups = Map<string, Map<string, number>>;

/** Priorities by owner and chassis. `owner` is the table's column for it. */
export const groupsOf = (owner: SQLiteColumn, ids: string[]): Query<Groups> => ({
  statement: sql`select ${owner} as owner, agent_id, priority from ${owner.table} where ${isAmong(owner, ids)}`,
  decode(rows) {
    const groups: Groups = new Map();
    for (const row of rows) {
      const group = groups.get(String(row.owner)) ?? new Map<string, number>();
      groups.set(String(row.owner), group.set(String(row.agent_id), Number(row.priority)));
    }
    return groups;
  },
});

export function replaceGroups(owner: SQLiteColumn, groups: Groups): SQL[] {
  if (groups.size === 0) return [];
  const rows = [...groups].flatMap(([id, group]) => [...group].map((member) => [id, ...member]));
  return [
    sql`delete from ${owner.table} where ${isAmong(owner, [...groups.keys()])}`,
    sql`insert into ${owner.table} (${sql.identifier(owner.name)}, agent_id, priority)
      select value ->> 0, value ->> 1, value ->> 2 from json_each(${JSON.stringify(rows)})`,
  ];
}
