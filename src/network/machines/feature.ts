import { sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { extend, type Feature } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { portCollection } from "../ports/rules.ts";
import { cabledSegments } from "./segments.ts";
import { switchPlugs } from "./store.ts";

/** With the port gone its network could go too, and another project get the VLAN that the machine is still on. */
const pluggedPorts = extend(portCollection, {
  beforeDelete: (batch, rows) =>
    refuseAny(
      batch,
      sql`select port_id, node_uuid, vif from ${switchPlugs.table} where tenant and ${isAmong(
        switchPlugs.table.port_id,
        rows.map((row) => row.uuid),
      )}`,
      ({ port_id, node_uuid, vif }) =>
        fault(
          409,
          "PortInUse",
          `Port ${port_id} is plugged into the switch port of node ${node_uuid}. Detach VIF ${vif} from the node first.`,
        ),
    ),
});

export const machineFeature: Feature = { additions: [pluggedPorts, cabledSegments] };
