/** How many guests, hosts and jobs are in each state. */
import { sql } from "drizzle-orm";
import { bridges } from "../bridges/store.ts";
import type { Query } from "../db/database.ts";
import { sightings } from "./hosts/store.ts";
import { instances } from "./instances/store.ts";
import { jobs } from "./jobs/store.ts";
import { nodes } from "./nodes/store.ts";

type Counts = { labels: Record<string, string>; value: number }[];

const HOST_STATES = ["online", "drained", "offline", "unreachable"];
const UNFINISHED_STATUSES = ["queued", "waiting", "running"];

/** `state` is what the primary host last reported. It reads every guest. */
export const guestsByState = (): Query<Counts> => ({
  statement: sql`select admin_state, coalesce(seen.state, 'stopped') as state, count(*) as count
    from ${instances.table} left join ${sightings} as seen on seen.node = primary_node and seen.instance = uuid
    where not forthcoming group by 1, 2`,
  decode: (rows) =>
    rows.map((row) => ({
      labels: { admin_state: String(row.admin_state), state: String(row.state) },
      value: Number(row.count),
    })),
});

export const hostsByState = (): Query<Counts> => ({
  statement: sql`select count(*) as count, case when offline then 'offline'
      when bridge not in (select uuid from ${bridges.table} where connected) then 'unreachable'
      when drained then 'drained' else 'online' end as state
    from ${nodes.table} group by state`,
  decode: (rows) =>
    HOST_STATES.map((state) => ({
      labels: { state },
      value: Number(rows.find((row) => row.state === state)?.count ?? 0),
    })),
});

export const jobQueue = (): Query<{ status: string; count: number; oldest: number | undefined }[]> => ({
  statement: sql`select status, count(*) as count, min(created_at) as oldest
    from ${jobs.table} indexed by cluster_jobs_unfinished where ended_at is null group by status`,
  decode: (rows) =>
    UNFINISHED_STATUSES.map((status) => {
      const row = rows.find((each) => each.status === status);
      return { status, count: Number(row?.count ?? 0), oldest: row && Number(row.oldest) };
    }),
});
