/** When the watcher may next act on an instance. */
import { eq, type SQL, sql } from "drizzle-orm";
import type { Query } from "../../db/database.ts";
import type { OpInput } from "../jobs/opcode.ts";
import { restarts } from "./store.ts";

/** In a reason trail. No user can set it. */
export const WATCHER = "gnt:watcher";

const FIRST_WAIT_MS = 15_000;
const LONGEST_WAIT_MS = 30 * 60_000;
/** An instance that needed nothing for this long after its wait starts afresh. */
const FORGET_AFTER_MS = 10 * 60_000;
/** As long as upstream's watcher may take to come round. */
const REPRIEVE_MS = 5 * 60_000;

export const isWatchers = ({ reason: [first] }: OpInput): boolean =>
  Array.isArray(first) && first[0] === WATCHER;

/** Gives those whose wait is over, and doubles it. Of two watchers, only one gets an instance. */
export const takeTurns = (instances: string[], now: number): Query<string[]> => ({
  statement: sql`insert into ${restarts} (instance, attempts, next_at)
    select value, 1, ${now + FIRST_WAIT_MS} from json_each(${JSON.stringify(instances)}) where true
    on conflict do update set attempts = attempts + 1,
      next_at = ${now} + min(${FIRST_WAIT_MS} * (1 << min(attempts, 16)), ${LONGEST_WAIT_MS})
    where next_at <= ${now} returning instance`,
  decode: (rows) => rows.map((row) => String(row.instance)),
});

/** For one that is stopped, yet still marked as up. */
export const reprieve = (instance: string): SQL =>
  sql`insert or replace into ${restarts} (instance, attempts, next_at)
    values (${instance}, 0, ${Date.now() + REPRIEVE_MS})`;

export const forgetRestarts = (instance: string): SQL =>
  sql`delete from ${restarts} where ${eq(restarts.instance, instance)}`;

export const pruneRestarts = (): SQL =>
  sql`delete from ${restarts} where next_at < ${Date.now() - FORGET_AFTER_MS}`;
