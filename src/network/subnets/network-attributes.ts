/** What subnets add to their network and their segment. */
import { sql } from "drizzle-orm";
import { flag, json, optionalText } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { rowsOf } from "../conventions/reading.ts";
import { ledgerOf } from "../ipam/plan.ts";
import { networkCollection } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { SHARED } from "../rbac/store.ts";
import { segmentCollection } from "../segments/rules.ts";
import { subnetPools } from "../subnetpools/store.ts";
import { subnetCollection } from "./rules.ts";
import { checkMtu } from "./siblings.ts";
import { subnets, subnetsOn } from "./store.ts";

const { table } = subnets;
const ofNetwork = sql`${table.network_id} = ${networks.table.uuid}`;

const scopeOf = (version: number) =>
  sql`select address_scope_id from ${table} join ${subnetPools.table} on ${subnetPools.table.uuid} = subnetpool_id
    where ${ofNetwork} and ${table.ip_version} = ${sql.raw(String(version))} limit 1`;

export const networkSubnets = extend(networkCollection, {
  fields: {
    subnets: json<string[]>([]),
    ipv4_address_scope: optionalText(),
    ipv6_address_scope: optionalText(),
    l2_adjacency: flag(true),
  },
  derived: () => ({
    subnets: sql`select json_group_array(${table.uuid} order by ${table.id}) from ${table} where ${ofNetwork}`,
    ipv4_address_scope: scopeOf(4),
    ipv6_address_scope: scopeOf(6),
    l2_adjacency: sql`not exists (select 1 from ${table} where ${ofNetwork} and segment_id is not null)`,
  }),
  usedBy: (id, action) =>
    action === SHARED ? sql`select project_id from ${table} where network_id = ${id}` : undefined,

  async beforeUpdate(batch, { before, row }) {
    if (row.mtu >= before.mtu) return;
    for (const subnet of await batch.session.db.get(subnetsOn([row.uuid]))) checkMtu(row, subnet);
  },
  async beforeDelete(batch, rows) {
    const { session } = batch;
    const theirs = isAmong(
      table.network_id,
      rows.map((row) => row.uuid),
    );
    const doomed = await session.db.get(rowsOf(session, subnetCollection, theirs));
    for (const { uuid } of doomed) ledgerOf(batch).deleted.add(uuid);
    await batch.remove(subnetCollection, doomed);
  },
});

export const segmentSubnets = extend(segmentCollection, {
  async beforeDelete(batch, rows) {
    const onThem = await batch.session.db.get(
      subnets.all(
        isAmong(
          table.segment_id,
          rows.map((row) => row.uuid),
        ),
      ),
    );
    const left = onThem.filter(({ uuid }) => !ledgerOf(batch).deleted.has(uuid));
    if (!left[0]) return;
    const ids = left.map(({ uuid }) => uuid).join(", ");
    const message = `Segment '${left[0].segment_id}' cannot be deleted: The segment is still associated with subnet(s) ${ids}.`;
    throw fault(409, "SegmentInUse", message);
  },
});
