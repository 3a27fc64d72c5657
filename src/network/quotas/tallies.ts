/**
 * Spares a large project a count of all that it has at each creation. A tally says how many rows it had up to one
 * of them. While that row is there, new rows get higher ids, so the tally and a count of those are an upper bound.
 * No write need keep it, and one that is old or void only costs time.
 */
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Session } from "../conventions/definition.ts";
import { IS_LARGE, quotaTable, tallyTable } from "./store.ts";

/** The newest rows are the likeliest to be deleted, so a tally ends before them. */
const LEFT_OUT = 20;
const STALE_AFTER_ROWS = 200;

/** Null with no valid tally. */
const afterTally = (table: SQLWrapper, name: string, project: SQL, plus: SQL): SQL => sql`(
  select ${plus} + (select count(*) from ${table} as newer where newer.project_id = tally.project_id and newer.id > last_id)
  from ${tallyTable} as tally where tally.project_id = ${project} and tally.resource = ${name}
    and exists (select 1 from ${table} where id = last_id and uuid = last_uuid))`;

export const mostInUse = (table: SQLWrapper, name: string, project: SQL): SQL =>
  afterTally(table, name, project, sql`tally.counted`);

const renewal = (table: SQLWrapper, name: string): SQL => sql`insert or replace into ${tallyTable}
    (project_id, resource, last_id, last_uuid, counted)
  select quota.project_id, quota.resource, last.id, last.uuid,
    (select count(*) from ${table} as earlier where earlier.project_id = quota.project_id and earlier.id <= last.id)
  from ${quotaTable} as quota cross join ${table} as last on last.id = (select id from ${table} as own
    where own.project_id = quota.project_id order by id desc limit 1 offset ${LEFT_OUT})
  where quota.resource = ${name} and ${sql.raw(IS_LARGE)}
    and (${afterTally(table, name, sql`quota.project_id`, sql`0`)} < ${STALE_AFTER_ROWS}) is not true`;

/** For the sweep. */
export async function renewTallies({ db, registry }: Session): Promise<void> {
  const [large = []] = await db.batch([
    sql`select distinct resource from ${quotaTable} where ${sql.raw(IS_LARGE)}`,
  ]);
  const renewals = registry.collections.flatMap(({ quota, resource }) =>
    quota && large.some((row) => row.resource === quota) ? renewal(resource.table, quota) : [],
  );
  if (renewals.length > 0) await db.batch(renewals);
}
