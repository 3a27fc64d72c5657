import { eq, sql } from "drizzle-orm";
import { sameJson } from "../../json.ts";
import { amend } from "../conventions/amending.ts";
import type { Batch } from "../conventions/definition.ts";
import { placeExternalPorts } from "../ovn/external-ports.ts";
import { plug } from "../ports/plugging.ts";
import { portCollection } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { trunkCollection } from "../trunks/rules.ts";
import { subportTable, trunks } from "../trunks/store.ts";

/** Binds a trunk's subports as its parent now is. OVN would otherwise wait for them on a chassis, and drop their frames. */
export async function followParent(batch: Batch, parent: Port): Promise<void> {
  const isOwn = eq(trunks.table.port_id, parent.uuid);
  const [trunk, subports] = await batch.session.db.read(
    trunks.one(isOwn),
    ports.all(sql`uuid in (select port_id from ${subportTable}
      where trunk_id = (select uuid from ${trunks.table} where ${isOwn}))`),
  );
  if (!trunk) return;
  const { host_id, vnic_type, profile } = parent;
  const moved = subports
    .filter((port) => port.host_id !== host_id || !sameJson(port.profile, profile))
    .map((port): Port => ({ ...port, host_id, vnic_type, profile, status: "DOWN" }));
  await plug(batch, moved);
  amend(batch, portCollection, moved, [
    "host_id",
    "vnic_type",
    "profile",
    "vif_type",
    "vif_details",
    "status",
  ]);
  await placeExternalPorts(batch, moved);
  // The parent's own hook takes it down again.
  if (parent.status === "ACTIVE") await batch.update(trunkCollection, trunk, { status: "ACTIVE" });
}
