/** What bare metal has waiting for the end of an epoch. */
import { sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { askNode } from "../nodes/object.ts";
import { nodes } from "../nodes/store.ts";
import { ports } from "../ports/store.ts";
import { titleOf } from "./steps/catalogue.ts";

export const workForecast = () =>
  ({
    statement: sql`select uuid, name, provision_state, work ->> 'kind' as kind,
        work -> ('$.steps[' || (work ->> 'at') || ']') as step,
        json_array_length(work, '$.steps') - (work ->> 'at') as steps_left
      from ${nodes.table} where work_bridge is not null order by name, uuid`,
    decode: (rows) =>
      rows.map((row) => ({
        uuid: String(row.uuid),
        name: row.name === null ? null : String(row.name),
        provision_state: String(row.provision_state),
        kind: String(row.kind),
        step: titleOf(JSON.parse(String(row.step))),
        steps_left: Number(row.steps_left),
      })),
  }) satisfies Query<unknown>;

/** How many addresses the bridges of each conductor group would answer. See `addressesInGroup`. */
export const dhcpForecast = (): Query<Map<string, number>> => ({
  statement: sql`select conductor_group, count(*) as count from ${ports.table}
    join ${nodes.table} on ${nodes.table.uuid} = node_uuid where network_interface = 'noop' group by 1`,
  decode: (rows) => new Map(rows.map((row) => [String(row.conductor_group), Number(row.count)])),
});

const ABANDONED = "The work was abandoned with `rackwire resume --abandon`. Check the machine's state.";

export const abandonNodeWork = (context: Context, uuid: string) =>
  askNode(context, uuid, "abandon", ABANDONED);
