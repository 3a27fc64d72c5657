import { eq, sql } from "drizzle-orm";
import { primaryKey, sqliteTable, text as textColumn } from "drizzle-orm/sqlite-core";
import { cached } from "../db/cached.ts";
import type { Query } from "../db/database.ts";
import { flag, integer, json, optionalText, text, time } from "../resources/field.ts";
import { Resource, type RowOf } from "../resources/resource.ts";
import { OVN_FEATURE } from "./protocol/ovn.ts";
import type { Hello } from "./protocol/tunnel.ts";

/** Each of a cluster's hosts is a bridge too, so these have partial indexes. */
const SERVES_MACHINES = "hardware_types != '[]' or netboot is not null";
const MANAGES_OVN = `instr(features, '"${OVN_FEATURE}"') > 0`;

export const bridges = new Resource({
  table: "bridges",
  key: "name",
  fields: {
    uuid: text({ unique: true }),
    name: text({ unique: true }),
    /** Set with the credential, so that a bridge cannot claim another site's nodes. */
    conductor_group: text(),
    token_hash: text({ internal: true, unique: true }),
    // What it declared when it last connected.
    software: optionalText(),
    hardware_types: json<string[]>([]),
    netboot: json<Hello["netboot"] | null>(null),
    features: json<string[]>([]),
    connected: flag(false),
    disconnected_at: time(),
    /** The total length of its past absences. */
    away_ms: integer({ internal: true }),
  },
  partialIndexes: [
    { name: "of_machines", on: "id", where: SERVES_MACHINES },
    { name: "of_ovn", on: "id", where: MANAGES_OVN },
  ],
});

/** See `fencing.ts`. The node may be gone. */
export const fences = sqliteTable(
  "bridge_fences",
  { bridge: textColumn().notNull(), node: textColumn().notNull() },
  (table) => [primaryKey({ columns: [table.bridge, table.node] })],
);

export type Bridge = RowOf<typeof bridges>;

export const bridgeByUuid = (uuid: string) => bridges.one(eq(bridges.table.uuid, uuid));
export const bridgeByName = (name: string) => bridges.one(eq(bridges.table.name, name));
export const bridgeByTokenHash = (hash: string) => bridges.one(eq(bridges.table.token_hash, hash));

/** Those that drive or boot machines. */
export const machineBridges = () => bridges.all(sql.raw(SERVES_MACHINES));

/** For an enrolment, which a bridge that has just left does no harm. */
export const recentMachineBridges = cached(machineBridges);

export const ovnBridges = () => bridges.all(sql.raw(MANAGES_OVN));

/** A random choice if there are more than `limit`, so that repeated calls reach them all. */
export const someConnected = (limit: number): Query<string[]> => ({
  statement: sql`select uuid from ${bridges.table} where connected order by random() limit ${limit}`,
  decode: (rows) => rows.map((row) => String(row.uuid)),
});
