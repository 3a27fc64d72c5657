/** What hosts report, apart from the nodes' own rows, whose serial numbers count only changes of configuration. */
import { eq, type SQL, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text as textColumn } from "drizzle-orm/sqlite-core";
import type { GuestState, Sighting } from "../../bridges/protocol/guests.ts";
import type { HostFacts } from "../../bridges/protocol/hosts.ts";
import type { Query } from "../../db/database.ts";
import { json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { nodes } from "../nodes/store.ts";

export const hosts = new Resource({
  table: "cluster_hosts",
  key: "node",
  fields: {
    node: text({ unique: true, references: () => nodes.table.uuid }),
    facts: json<HostFacts | null>(null),
    /** The boot that the watcher has dealt with. Null while the node is offline. */
    watched_boot: optionalText(),
  },
});

export type Host = RowOf<typeof hosts>;

/** The last that each host has said of each guest. The instance may be unknown, or belong to another node. */
export const sightings = sqliteTable(
  "cluster_sightings",
  {
    node: textColumn().notNull(),
    instance: textColumn().notNull(),
    state: textColumn().$type<GuestState>().notNull(),
    memory: integer().notNull(),
    vcpus: integer().notNull(),
    /** On the host's clock, which orders a report and a command's result that cross on the way. */
    at: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.node, table.instance] }),
    index("cluster_sightings_instance").on(table.instance),
  ],
);

/** A result from the journal of an earlier run of the bridge says nothing of now: the host may have rebooted. */
export const recordSightings = (node: string, seen: Sighting[]): SQL =>
  sql`insert into ${sightings} (node, instance, state, memory, vcpus, at)
    select ${node}, value ->> 'uuid', value ->> 'state', value ->> 'memory', value ->> 'vcpus', value ->> 'at'
    from json_each(${JSON.stringify(seen)})
    where value ->> 'at' >= coalesce((select facts ->> 'startedAt' from ${hosts.table} where node = ${node}), 0)
    on conflict do update set state = excluded.state, memory = excluded.memory, vcpus = excluded.vcpus,
      at = excluded.at where excluded.at > at`;

export const forgetSightings = (instance: string): SQL =>
  sql`delete from ${sightings} where ${eq(sightings.instance, instance)}`;

export type NodeSighting = Sighting & { node: string };

export const sightingsWhere = (where: SQL): Query<NodeSighting[]> => ({
  statement: sql`select node, instance as uuid, state, memory, vcpus, at from ${sightings} where ${where}`,
  // Only `recordSightings` writes these columns.
  decode: (rows) => rows as NodeSighting[],
});

/** The watcher's back-off. */
export const restarts = sqliteTable("cluster_restarts", {
  instance: textColumn().primaryKey(),
  attempts: integer().notNull(),
  next_at: integer().notNull(),
});

/** Commands that an offline node has missed. It is given them before it comes back. */
export const chores = new Resource({
  table: "cluster_chores",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    node: text({ index: true, references: () => nodes.table.uuid }),
    command: text(),
    args: json<Record<string, unknown>>({}),
  },
});
