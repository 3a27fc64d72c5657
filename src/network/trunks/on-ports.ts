/** What a trunk means for its ports. */
import { eq, sql } from "drizzle-orm";
import type { JsonObject } from "../../json.ts";
import { json } from "../../resources/field.ts";
import { extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { UNBOUND } from "../ports/ovn-support.ts";
import { portCollection } from "../ports/rules.ts";
import { ports } from "../ports/store.ts";
import { trunkCollection } from "./rules.ts";
import { subportTable, trunks } from "./store.ts";
import { trunked } from "./subports.ts";

export const trunksOfPorts = extend(portCollection, {
  fields: { trunk_details: json<JsonObject | null>(null) },
  derived: () => ({
    trunk_details: sql`select json_object('trunk_id', trunk.uuid, 'sub_ports', (
        select json_group_array(json_object('segmentation_id', segmentation_id, 'segmentation_type', segmentation_type,
          'port_id', child.uuid, 'mac_address', child.mac_address))
        from ${subportTable} as subport join ${ports.table} as child on child.uuid = subport.port_id
        where subport.trunk_id = trunk.uuid))
      from ${trunks.table} as trunk where trunk.port_id = ${ports.table.uuid}`,
  }),
  show(_, items) {
    // JSON leaves it out all the same, and `delete` would make every port slow to write.
    for (const { view } of items) view.trunk_details ??= undefined;
  },
  async afterUpdate(batch, { before, row }) {
    if (!before.trunk_details || row.vif_type !== UNBOUND || before.vif_type === UNBOUND) return;
    const trunk = await batch.session.db.get(trunks.one(eq(trunks.table.port_id, row.uuid)));
    if (trunk) await batch.update(trunkCollection, trunk, { status: "DOWN" });
  },
  beforeDelete: (batch, rows) =>
    refuseAny(batch, trunked(rows.map((row) => row.uuid)), ({ port_id, trunk_id, is_parent }) =>
      is_parent
        ? fault(
            409,
            "PortInUseAsTrunkParent",
            `Port ${port_id} is currently a parent port for trunk ${trunk_id}.`,
          )
        : fault(409, "PortInUseAsSubPort", `Port ${port_id} is currently a subport for trunk ${trunk_id}.`),
    ),
});
