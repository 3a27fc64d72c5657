import { eq } from "drizzle-orm";
import { primaryKey, sqliteTable, text as textColumn } from "drizzle-orm/sqlite-core";
import { flag, integer, json, optionalText, text, time } from "../resources/field.ts";
import { Resource, type RowOf } from "../resources/resource.ts";
import type { Hello } from "./protocol/tunnel.ts";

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
