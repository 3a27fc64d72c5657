/** What ports mean for their network. */
import { and, not, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { rowsOf } from "../conventions/reading.ts";
import { ledgerOf } from "../ipam/plan.ts";
import { networkCollection } from "../networks/rules.ts";
import { SHARED } from "../rbac/store.ts";
import { createMetadataPorts } from "./metadata.ts";
import { DISPENSABLE_OWNERS, Owner } from "./owners.ts";
import { portCollection } from "./rules.ts";
import { ports } from "./store.ts";

const { table } = ports;
const MOST_NAMED = 100;

export const networkPorts = extend(networkCollection, {
  usedBy: (id, action) =>
    action === SHARED
      ? sql`select project_id from ${table}
          where network_id = ${id} and device_owner not in (${Owner.routerGateway}, ${Owner.floatingIp})`
      : undefined,

  async afterCreate(batch, items) {
    await createMetadataPorts(
      batch,
      items.map(({ row }) => row),
    );
  },
  // A port that is made after this read still refers to the network, and so fails the batch.
  async beforeDelete(batch, rows) {
    const { session } = batch;
    const left = and(
      isAmong(
        table.network_id,
        rows.map((row) => row.uuid),
      ),
      not(isAmong(table.uuid, [...ledgerOf(batch).deleted])),
    );
    const isDispensable = isAmong(table.device_owner, DISPENSABLE_OWNERS);
    const [users, dispensable] = await session.db.read(
      {
        statement: sql`select uuid, network_id from ${table} where ${left} and not ${isDispensable} limit ${MOST_NAMED}`,
        decode: (found) => found,
      },
      rowsOf(session, portCollection, and(left, isDispensable)),
    );
    if (users[0]) {
      const ids = users.map(({ uuid }) => uuid).join(",");
      const message = `Unable to complete operation on network ${users[0].network_id}. There are one or more ports still in use on the network, id for these ports is: ${ids}.`;
      throw fault(409, "NetworkInUse", message);
    }
    await batch.remove(portCollection, dispensable);
  },
});
