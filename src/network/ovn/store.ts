/** What the record knows of the one OVN that follows it. */
import {
  index,
  integer as integerColumn,
  primaryKey,
  sqliteTable,
  text as textColumn,
} from "drizzle-orm/sqlite-core";
import type { Query } from "../../db/database.ts";
import { integer, json, optionalInteger, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { agents } from "../agents/store.ts";

/** A northbound database, as it was when a bridge asked to write to it. */
export interface Found {
  database: string;
  mark: string | null;
}

/** How far the placements and bindings have been looked over since the chassis last changed. */
export interface Review {
  stage: "routers" | "networks" | "external-ports" | "bindings";
  after: number;
}

/** At most one row, made when the first mark is. */
export const attachments = new Resource({
  table: "ovn_attachment",
  key: "deployment",
  fields: {
    /** Names this deployment in its marks. */
    deployment: text(),
    /** The UUID of the attached `NB_Global`. Null until a claim is granted. */
    database: optionalText(),
    /** The bridge whose claim was last granted. */
    bridge: optionalText(),
    /** The refused claim that awaits the operator. */
    stop: json<(Found & { bridge: string; reason: string }) | null>(null),
    /** May be written to although its mark is not of this record's past. */
    accepted: json<Found | null>(null),
    /** The highest tunnel id that OVN can carry. */
    max_tunid: optionalInteger(),
    /** Rises whenever an agent changes, so that one guard covers them all. */
    generation: integer(),
    review: json<Review | null>(null),
  },
});

export type Attachment = RowOf<typeof attachments>;

export const currentAttachment = (): Query<Attachment | undefined> => attachments.one(undefined);

/**
 * The chassis that answer DHCP and metadata for external ports. The owner is their network or, where some
 * chassis are set aside for external ports, each port.
 */
export const externalChassis = sqliteTable(
  "external_port_chassis",
  {
    owner_id: textColumn().notNull(),
    agent_id: textColumn()
      .notNull()
      .references(() => agents.table.uuid),
    priority: integerColumn().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.owner_id, table.agent_id] }),
    index("external_port_chassis_agent_id").on(table.agent_id),
  ],
);

/** What is kept of pruned log entries, so that an old mark can still be checked: which were written in each hour. */
export const prunedHours = sqliteTable("change_log_hours", {
  hour: integerColumn().primaryKey(),
  first: integerColumn().notNull(),
  last: integerColumn().notNull(),
});
