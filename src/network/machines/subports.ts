/** A trunk's subports are bound as its parent is. OVN would otherwise wait for them on a chassis, and drop their frames. */
import { eq } from "drizzle-orm";
import { sameJson } from "../../json.ts";
import { amend } from "../conventions/amending.ts";
import type { Batch } from "../conventions/definition.ts";
import { placeExternalPorts } from "../ovn/external-ports.ts";
import { plug } from "../ports/plugging.ts";
import { portCollection } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { isCabled } from "./binding.ts";
import { switchPlugs } from "./store.ts";

export async function bindAsParent(batch: Batch, parent: Port, subports: Port[]): Promise<void> {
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
}

/** Where a switch must be told first, they stay `DOWN` until the node's work does that. */
export async function bindNewSubports(batch: Batch, parent: Port, subports: Port[]): Promise<void> {
  if (!isCabled(parent)) return;
  const plugs = await batch.session.db.get(switchPlugs.all(eq(switchPlugs.table.port_id, parent.uuid)));
  if (plugs.length === 0) await bindAsParent(batch, parent, subports);
}
