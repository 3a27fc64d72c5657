import { and, eq, gt, sql } from "drizzle-orm";
import { changeLog } from "../../changelog/store.ts";
import type { Query } from "../../db/database.ts";
import { type Node, nodes } from "../nodes/store.ts";

/** All that a roster depends on. The rest of a row can be large. */
const COLUMNS = sql.raw(
  "uuid, name, revision, driver, driver_info, driver_secrets, power_interface, conductor_group, placement, " +
    "work_bridge, provision_state, power_state, health, maintenance, fault, disable_power_off",
);

const decode = (rows: Record<string, unknown>[]) => rows.map((row) => nodes.decode(row));

export function nodesOfGroup(group: string, after: string, limit: number): Query<Node[]> {
  const where = and(gt(nodes.table.uuid, after), eq(nodes.table.conductor_group, group));
  return {
    statement: sql`select ${COLUMNS} from ${nodes.table} where ${where} order by uuid limit ${limit}`,
    decode,
  };
}

/** Idle nodes whose recorded power is one that power sync could force. */
export const nodesWithPower = (after: string, limit: number): Query<Node[]> => ({
  statement: sql`select ${COLUMNS} from ${nodes.table} where uuid > ${after} and power_state is not null
    and power_interface != 'fake' and work_bridge is null and not maintenance and disable_power_off is not true
    order by uuid limit ${limit}`,
  decode,
});

const changedBetween = (after: number, upTo: number) =>
  sql`select distinct resource_id from ${changeLog} where sequence > ${after} and sequence <= ${upTo}
    and (type like 'baremetal.node.%' or type like 'rackwire.node.%')`;

/** The ids that this part of the log names, and those of them that are still nodes. */
export const nodesChanged = (after: number, upTo: number): [Query<string[]>, Query<Node[]>] => [
  { statement: changedBetween(after, upTo), decode: (rows) => rows.map((row) => String(row.resource_id)) },
  {
    statement: sql`select ${COLUMNS} from ${nodes.table} where uuid in (${changedBetween(after, upTo)})`,
    decode,
  },
];
