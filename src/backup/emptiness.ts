/** A restore replaces everything, so it goes only where nobody has put anything that they would miss. */
import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import { guard } from "../db/change.ts";
import { conflict } from "../errors.ts";
import { inParts } from "../lists.ts";
import { coveredTables, numberQuery } from "./tables.ts";

const DEMO_NODES = "select uuid from nodes where extra ->> 'simulated' and provision_state = 'enroll'";
const DEFAULT_GROUPS = "select uuid from network_security_groups where default_for is not null";

const whole = (names: string) => Object.fromEntries(names.split(/\s+/).map((name) => [name, "true"]));

/** The rows that a start, a sign-in, a first read or setting up access leaves. Any row of another table counts. */
const INCIDENTAL: Record<string, string> = {
  ...whole(`change_log change_log_hours epochs idempotency_keys superseded_requests settings policy_overrides
    bridges identity_seeds roles implied_roles role_assignments revocations regions services endpoints
    application_credentials htpasswd_users cluster_users cluster_config cluster_hosts cluster_sightings
    ovn_attachment network_agents network_stock_rules network_default_security_group_rules network_segment_openings`),
  domains: "uuid = 'default'",
  projects: "name = 'admin'",
  users: "name = 'admin'",
  cluster_groups: "name = 'default'",
  cluster_nodes: "bridge in (select uuid from bridges where name = 'local')",
  nodes: `uuid in (${DEMO_NODES})`,
  ports: `node_uuid in (${DEMO_NODES})`,
  node_history: `node_uuid in (${DEMO_NODES})`,
  network_security_groups: `uuid in (${DEFAULT_GROUPS})`,
  network_security_group_rules: `security_group_id in (${DEFAULT_GROUPS})`,
  network_segment_ranges: '"default"',
};

const counting = (): [string, SQL][] =>
  [...coveredTables().keys()]
    .filter((name) => INCIDENTAL[name] !== "true")
    .map((name) => [
      name,
      sql`from ${sql.identifier(name)} where (${sql.raw(INCIDENTAL[name] ?? "false")}) is not true`,
    ]);

export async function requireEmpty({ db }: Context): Promise<void> {
  const tables = counting();
  const counts = await db.read(...tables.map(([, rows]) => numberQuery(sql`select count(*) ${rows}`)));
  const filled = tables.flatMap(([name], at) => (counts[at] ? [`${name} (${counts[at]})`] : []));
  if (filled.length > 0)
    throw conflict(
      `A backup is restored only into an empty instance, and this one has rows in ${filled.join(", ")}. Start a new one: another --state folder, or a deployment with another --name.`,
    );
}

/** Few statements, each well within D1's limit on an expression's depth. */
export const guardAll = (conditions: SQL[]): SQL[] =>
  inParts(conditions, 25).map((some) => guard(sql.join(some, sql` and `)));

export const stillEmpty = (): SQL[] =>
  guardAll(counting().map(([, rows]) => sql`not exists (select 1 ${rows})`));
