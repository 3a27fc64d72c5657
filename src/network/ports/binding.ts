/** A port's place on a host: what may be asked for, and when it is bound anew. */
import { sql } from "drizzle-orm";
import { sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import type { Batch, Update } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { checkProfile } from "./binding-profile.ts";
import { BINDING_FAILED, UNBOUND } from "./ovn-support.ts";
import { type Binding, plug } from "./plugging.ts";
import { HAS_PAIRS, type Port, ports } from "./store.ts";

export const portNotFound = (id: string) => fault(404, "PortNotFound", `Port ${id} could not be found.`);

export async function bind(batch: Batch, rows: Binding[]): Promise<void> {
  for (const row of rows) checkProfile(row.profile, row.vnic_type);
  await plug(batch, rows);
  const parents = rows.flatMap(({ profile }) =>
    typeof profile.parent_name === "string" ? profile.parent_name : [],
  );
  if (parents.length === 0) return;
  const found = await batch.session.db.get(ports.all(isAmong(ports.table.uuid, parents)));
  const missing = parents.find((id) => !found.some(({ uuid }) => uuid === id));
  if (missing !== undefined) throw portNotFound(missing);
}

/** A port whose address is in a neighbour's allowed pairs is virtual: OVN puts it wherever that one claims it. */
function checkNotVirtual(batch: Batch, { uuid, network_id, fixed_ips }: Port): void {
  batch.refuseIf(
    sql`exists (select 1 from ${ports.table} as parent, json_each(parent.allowed_address_pairs) as pair,
        json_each(parent.fixed_ips) as held, json_each(${JSON.stringify(fixed_ips)}) as own
      where parent.network_id = ${network_id} and ${sql.raw(HAS_PAIRS)} and parent.uuid != ${uuid}
        and pair.value ->> 'ip_address' = own.value ->> 'ip_address'
        and held.value ->> 'subnet_id' = own.value ->> 'subnet_id')`,
    () => badRequest("port", "A virtual logical switch port cannot be bound to a host"),
  );
}

export async function rebind(batch: Batch, { before, given, row }: Update<Port>): Promise<void> {
  // Only the activation of a binding that has already succeeded gives this.
  if (given.vif_type !== undefined) return;
  if (row.vnic_type !== before.vnic_type && before.vif_type !== UNBOUND) {
    const message = `Unable to complete operation on port ${row.uuid} for network ${row.network_id}. Port already has an attached device ${before.device_id}.`;
    throw fault(409, "PortInUse", message);
  }
  const isMoved = row.host_id !== before.host_id;
  if (isMoved && row.host_id && row.device_id !== before.device_id) checkNotVirtual(batch, row);
  if (isMoved || row.vnic_type !== before.vnic_type || !sameJson(row.profile, before.profile)) {
    if (row.status === "ACTIVE") row.status = "DOWN";
    await bind(batch, [row]);
  } else if (row.vif_type === BINDING_FAILED) await plug(batch, [row]);
}
