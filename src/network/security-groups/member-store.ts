import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { ports } from "../ports/store.ts";
import { securityGroups } from "./store.ts";

/** Which ports are in which groups. */
export const groupMemberTable = sqliteTable(
  "network_port_security_groups",
  {
    id: integer().primaryKey(),
    port_id: text()
      .notNull()
      .references(() => ports.table.uuid),
    security_group_id: text()
      .notNull()
      .references(() => securityGroups.table.uuid),
  },
  (table) => [
    uniqueIndex("network_port_security_groups_pair").on(table.port_id, table.security_group_id),
    index("network_port_security_groups_group").on(table.security_group_id),
  ],
);
