/** A VLAN that is given up goes to the next network, of any project. So it must not be one that a machine is still on. */
import { type SQL, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { extend } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { ports } from "../ports/store.ts";
import { segmentCollection } from "../segments/rules.ts";
import { type Segment, segments } from "../segments/store.ts";
import { CABLED, isWire, WIRE_TYPES } from "./binding.ts";
import { switchPlugs } from "./store.ts";

/** Selects the ports that a switch may carry on the segment, or that have no wire once `leaving` are gone. */
function machinesOn(segment: Segment, leaving: Segment[]): SQL {
  const isLeaving = isAmong(
    sql`other.uuid`,
    leaving.map(({ uuid }) => uuid),
  );
  return sql`select port_id, node_uuid from ${switchPlugs.table}
      where plug ->> 'network_id' = ${segment.network_id} and plug ->> 'physical_network' = ${segment.physical_network}
        and plug ->> 'segmentation_id' is ${segment.segmentation_id}
    union all select uuid, host_id from ${ports.table} as port
      where network_id = ${segment.network_id} and vif_type = ${CABLED.vif_type} and not exists (
        select 1 from ${segments.table} as other
        where other.network_id = port.network_id and other.network_type in ${WIRE_TYPES} and not ${isLeaving}
          and ifnull(port.profile ->> 'physical_network', other.physical_network) = other.physical_network)`;
}

export const cabledSegments = extend(segmentCollection, {
  async afterUpdate(batch, { before, row }) {
    if (row.segmentation_id === before.segmentation_id) return;
    await refuseAny(batch, machinesOn(before, [before]), ({ port_id, node_uuid }) =>
      invalidInput(
        `Provider network attribute provider:segmentation_id cannot be updated while port ${port_id} is bound to node ${node_uuid}`,
      ),
    );
  },
  async beforeDelete(batch, rows) {
    for (const row of rows.filter(isWire)) {
      await refuseAny(batch, machinesOn(row, rows), ({ port_id, node_uuid }) =>
        fault(
          409,
          "SegmentInUse",
          `Segment '${row.uuid}' cannot be deleted: The segment is still bound with port ${port_id} of node ${node_uuid}.`,
        ),
      );
    }
  },
});
