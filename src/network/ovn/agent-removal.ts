/** Deleting an agent takes its chassis out of every group, and out of OVN. One that is running comes back. */

import { sql } from "drizzle-orm";
import { refuseIfObserving } from "../../epoch/interface.ts";
import { isAmong } from "../../resources/page.ts";
import { agentCollection } from "../agents/rules.ts";
import { authoriseOn } from "../conventions/authorising.ts";
import { extend, type NetworkRoute } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { addressed, deleteRow } from "../conventions/operations.ts";
import { networkCollection } from "../networks/rules.ts";
import { portCollection } from "../ports/rules.ts";
import { routerCollection } from "../routers/rules.ts";
import { routerChassis } from "../routers/store.ts";
import { ask, attachedBridge } from "./bridges.ts";
import { continueReview, startReview } from "./review.ts";
import { attachments, currentAttachment, externalChassis } from "./store.ts";

export const leavingGroups = extend(agentCollection, {
  async beforeDelete(batch, rows) {
    const isOwn = isAmong(
      sql`agent_id`,
      rows.map((row) => row.uuid),
    );
    const members = sql`select router_id as owner from ${routerChassis} where ${isOwn}
      union all select owner_id from ${externalChassis} where ${isOwn}`;
    const [owners, attachment] = await batch.session.db.read(
      { statement: members, decode: (found) => found.map((row) => String(row.owner)) },
      currentAttachment(),
    );
    batch.relyOn(sql`(select count(*) from (${members})) = ${owners.length}`);
    batch.write(
      sql`delete from ${routerChassis} where ${isOwn}`,
      sql`delete from ${externalChassis} where ${isOwn}`,
    );
    for (const of of [routerCollection, networkCollection, portCollection]) batch.touch(of, owners);
    if (!attachment) return;
    const review = startReview(attachment, owners.length > 0 ? "routers" : "bindings");
    batch.write(...attachments.update(attachment, review).writes);
  },
});

export const agentRemoval: NetworkRoute = {
  method: "DELETE",
  path: "/agents/:id",
  policy: "delete_agent",
  targeted: true,
  async handle(session) {
    const agent = await addressed(session, agentCollection);
    authoriseOn(session, "delete_agent", agentCollection, agent);
    if (!agent.departed) await refuseIfObserving(session.db);
    const holder = await attachedBridge(session);
    // Nor may a bridge that is stopped, or only reports, change OVN.
    const writer = holder?.status?.state === "writing" ? holder.bridge : undefined;
    if (!writer && !agent.departed && (await session.db.get(currentAttachment()))?.database) {
      const message =
        "No bridge is writing to OVN, so the chassis cannot be removed. See `rackwire ovn status`.";
      throw fault(503, "ServiceUnavailable", message);
    }
    // The record goes first, since the bridge then reports anew what is left.
    const answer = await deleteRow(session, agentCollection);
    await continueReview(session);
    if (writer)
      await ask(session, writer, "ovn.forget-chassis", { name: String(agent.configurations.chassis_name) });
    return answer;
  },
};
