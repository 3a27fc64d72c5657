/** What the watcher and the queue would do, if they were let. */
import { sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { jobs } from "../jobs/store.ts";
import { nodes } from "../nodes/store.ts";
import { changedHosts, everyFallen, lapsedMirrors, strays } from "./findings.ts";
import { chores } from "./store.ts";

/** SQLite's word for no limit. */
const ALL = -1;
/** Each takes a query. */
const MOST_REBOOTED = 500;

const waitingJobs = (): Query<{ id: number; status: string; summary: string }[]> => ({
  statement: sql`select number, status, (select group_concat(value ->> 'summary', ', ') from json_each(ops)) as summary
    from ${jobs.table} where ended_at is null order by number`,
  decode: (rows) =>
    rows.map((row) => ({ id: Number(row.number), status: String(row.status), summary: String(row.summary) })),
});

const hostsWithChores = (): Query<{ uuid: string; name: string; chores: number }[]> => ({
  statement: sql`select uuid, name, (select count(*) from ${chores.table} where node = host.uuid) as chores
    from ${nodes.table} as host order by name`,
  decode: (rows) =>
    rows.map((row) => ({ uuid: String(row.uuid), name: String(row.name), chores: Number(row.chores) })),
});

export async function clusterForecast({ db }: Context) {
  const [down, astray, changed, waiting, hosts] = await db.read(
    everyFallen(),
    strays(undefined, ALL),
    changedHosts(undefined),
    waitingJobs(),
    hostsWithChores(),
  );
  const nameOf = (uuid: string) => hosts.find((host) => host.uuid === uuid)?.name ?? uuid;
  const rebooted = changed.filter(({ boot }) => boot !== null).slice(0, MOST_REBOOTED);
  const mirrored =
    rebooted.length > 0 ? await db.read(...rebooted.map(({ node }) => lapsedMirrors(node))) : [];
  return {
    guests: [
      ...astray.map(({ name, node }) => ({ name, action: "stop", host: nameOf(node) })),
      // Once its stray copy is stopped, a guest is started where the record has it.
      ...down.map(({ name, state, node }) => ({
        name,
        action: state === "userdown" ? "clean up or start" : "start",
        host: nameOf(node),
      })),
      ...rebooted.flatMap(({ node }, at) =>
        (mirrored[at] ?? []).map(({ name }) => ({ name, action: "activate disks", host: nameOf(node) })),
      ),
    ],
    jobs: waiting,
    chores: hosts.flatMap(({ name, chores }) => (chores > 0 ? [{ host: name, commands: chores }] : [])),
  };
}
