/** Only tables, since the schema takes all that this exports. */
import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { OUTCOMES } from "./input-schema.ts";
import { webhooks } from "./webhook-store.ts";

export const webhookTable = webhooks.table;

/** One row for each attempt, numbered within its webhook. */
export const deliveries = sqliteTable(
  "webhook_deliveries",
  {
    webhook: text()
      .notNull()
      .references(() => webhookTable.uuid),
    id: integer().notNull(),
    created_at: integer().notNull(),
    message_id: text().notNull(),
    event_id: integer(),
    type: text().notNull(),
    attempt: integer().notNull(),
    outcome: text({ enum: OUTCOMES }).notNull(),
    status: integer(),
    detail: text(),
    duration_ms: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.webhook, table.id] })],
);

export type Delivery = typeof deliveries.$inferSelect;
