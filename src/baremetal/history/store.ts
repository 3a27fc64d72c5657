import { eq, type SQL, sql } from "drizzle-orm";
import { choice, optionalInteger, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { nodes } from "../nodes/store.ts";

/** As upstream keeps by default. */
export const MOST_EVENTS = 300;

export const history = new Resource({
  table: "node_history",
  key: "uuid",
  fields: {
    uuid: text({ unique: true, summary: true }),
    node_uuid: text({ internal: true, index: true, references: () => nodes.table.uuid }),
    severity: choice<"INFO" | "WARNING" | "ERROR">("INFO", { summary: true }),
    event: text({ summary: true }),
    event_type: text(),
    conductor: optionalText(),
    user: optionalText(),
    project: optionalText({ since: 113 }),
    state: optionalText({ since: 115 }),
    target_provision_state: optionalText({ since: 115 }),
    /** How long the node had been in `state`. */
    duration_seconds: optionalInteger({ since: 115 }),
  },
});

export type HistoryEvent = RowOf<typeof history>;

export function trimHistory(node: string): SQL {
  const ofNode = eq(history.table.node_uuid, node);
  return sql`delete from ${history.table} where ${ofNode}
    and id <= (select id from ${history.table} where ${ofNode} order by id desc limit 1 offset ${MOST_EVENTS})`;
}
