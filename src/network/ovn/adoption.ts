/**
 * Neutron's API does not say which chassis serve external ports, and may not say which carry a router. Before its
 * first write to Neutron's OVN, a bridge names the groups that are there, and the record takes those that it lacks.
 */
import { type SQL, sql } from "drizzle-orm";
import type { Claim } from "../../bridges/protocol/ovn.ts";
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import { agents } from "../agents/store.ts";
import { networks } from "../networks/store.ts";
import { ports } from "../ports/store.ts";
import { routerChassis, routerPorts } from "../routers/store.ts";
import { attachments, externalChassis } from "./store.ts";
import { WHOLESALE } from "./wanted/causes.ts";

const owner = sql`found.value ->> 0`;

const PLACES = [
  {
    column: routerChassis.router_id,
    isOwner: sql`exists (select 1 from ${routerPorts} where router_id = ${owner} and gateway is not null)`,
  },
  {
    column: externalChassis.owner_id,
    isOwner: sql`(exists (select 1 from ${networks.table} where uuid = ${owner})
      or exists (select 1 from ${ports.table} where uuid = ${owner}))`,
  },
];

export async function adoptGroups(context: Context, { database, mark, groups = [] }: Claim): Promise<void> {
  if (mark !== null || groups.length === 0) return;
  const members = groups.flatMap(({ name, chassis }) =>
    chassis.map((member) => [name.replace(/^neutron-(extport-)?/, ""), ...member]),
  );
  const lacking = ({ column, isOwner }: (typeof PLACES)[number]): SQL =>
    sql`select ${owner}, found.value ->> 1, found.value ->> 2 from json_each(${JSON.stringify(members)}) as found
      where ${isOwner} and not exists (select 1 from ${column.table} where ${column} = ${owner})
        and exists (select 1 from ${agents.table} where uuid = found.value ->> 1)
        and not exists (select 1 from ${attachments.table} where database != ${database})`;
  await change(context, async () => {
    const found = await context.db.batch(PLACES.map((place) => sql`${lacking(place)} limit 1`));
    if (found.flat().length === 0) return { writes: [], entries: [], result: undefined };
    return {
      writes: PLACES.map(
        (place) =>
          sql`insert or ignore into ${place.column.table} (${sql.identifier(place.column.name)}, agent_id, priority) ${lacking(place)}`,
      ),
      entries: [{ type: WHOLESALE.adopted, resourceId: database, payload: { database } }],
      nudges: true,
      result: undefined,
    };
  });
}
