import { eq, type SQL, sql } from "drizzle-orm";
import type { Plug } from "../../bridges/protocol/switch-commands.ts";
import { choice, flag, json, text } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";

/**
 * What the physical switches may be carrying. A row is written before its switch is told, and deleted only once
 * the switch has let go, so no failure leaves a machine on a network that the record has forgotten.
 */
export const switchPlugs = new Resource({
  table: "switch_plugs",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    node_uuid: text({ index: true }),
    port_id: text({ index: true }),
    /** The port that the node has: the same, or its trunk's parent. */
    vif: text(),
    /** It is a user's port, not one that was made for the agent. */
    tenant: flag(false),
    state: choice<"binding" | "bound" | "unbinding">("binding"),
    plug: json<Plug | null>(null),
  },
});

export type SwitchPlug = RowOf<typeof switchPlugs>;

export const plugsOfNode = (node: string) => switchPlugs.all(eq(switchPlugs.table.node_uuid, node));

/** Only a node's own work changes its rows, one step at a time. */
export const markPlugs = (rows: SwitchPlug[], state: SwitchPlug["state"]): SQL =>
  sql`update ${switchPlugs.table} set state = ${state} where ${isAmong(
    sql`uuid`,
    rows.map((row) => row.uuid),
  )}`;
