/** A port's place on a host. Only a chassis can complete a binding, so on a host without one it fails. */
import { sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import type { Batch, Update } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { checkProfile } from "./binding-profile.ts";
import { type Port, ports } from "./store.ts";

export const UNBOUND = "unbound";
export const BINDING_FAILED = "binding_failed";

export const portNotFound = (id: string) => fault(404, "PortNotFound", `Port ${id} could not be found.`);

export async function bind(batch: Batch, rows: Port[]): Promise<void> {
  for (const row of rows) {
    checkProfile(row.profile, row.vnic_type);
    row.vif_type = row.host_id ? BINDING_FAILED : UNBOUND;
    row.vif_details = {};
  }
  const parents = rows.flatMap(({ profile }) =>
    typeof profile.parent_name === "string" ? profile.parent_name : [],
  );
  if (parents.length === 0) return;
  const found = await batch.session.db.get(ports.all(isAmong(ports.table.uuid, parents)));
  const missing = parents.find((id) => !found.some(({ uuid }) => uuid === id));
  if (missing !== undefined) throw portNotFound(missing);
}

export async function rebind(batch: Batch, { before, row }: Update<Port>): Promise<void> {
  if (row.vnic_type !== before.vnic_type && before.vif_type !== UNBOUND) {
    const message = `Unable to complete operation on port ${row.uuid} for network ${row.network_id}. Port already has an attached device ${before.device_id}.`;
    throw fault(409, "PortInUse", message);
  }
  if (
    row.host_id === before.host_id &&
    row.vnic_type === before.vnic_type &&
    sameJson(row.profile, before.profile)
  )
    return;
  await bind(batch, [row]);
  if (row.status === "ACTIVE") row.status = "DOWN";
}
