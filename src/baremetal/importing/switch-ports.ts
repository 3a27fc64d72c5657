/** Records what the switch carries for a deployed node, so that undeploying takes the machine off its tenant's network. */
import * as v from "valibot";
import { conflict } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { plugsOfNode, readVifs, stillExist, switchPlugs } from "../../network/interface.ts";
import { object } from "../conventions/scalars.ts";
import { type Nic, nicOf } from "../networking/nics.ts";
import { plugOf } from "../networking/switches.ts";
import { portgroupKind, portKind, vifOf } from "./node-parts.ts";
import { readRow } from "./reading.ts";
import { recordPlanner } from "./records.ts";

const wiring = v.object({ ports: v.pipe(v.array(object), v.nonEmpty()), portgroup: v.nullish(object) });

/** An item is one NIC that has a VIF: a port, or a port group with its members. */
export const switchPortPlanner = recordPlanner("switch ports", async ({ call, parents, node, item }) => {
  const given = parseInput(wiring, item, "item");
  const members = given.ports.map((port) => readRow(portKind, port, []));
  const group = given.portgroup && readRow(portgroupKind, given.portgroup, []);
  const [nic]: Nic[] = group ? [{ row: group, group, members }] : members.map(nicOf);
  const id = nic && vifOf(nic.row);
  const carried = nic && parents.need(group ? "portgroup" : "port", nic.row.uuid);
  if (!nic || !id || carried?.vif !== id || carried.node_uuid !== node.uuid)
    throw conflict("In Rackwire, its NIC has another VIF, or none.");

  const vif = (await readVifs(call.db, [id])).get(id);
  if (vif?.port.host_id !== node.uuid) {
    throw conflict(
      `Rackwire has no Neutron port ${id} that is bound to the node, so it could not take the machine off that ` +
        "network. Run `rackwire import neutron`, then this again.",
    );
  }
  const held = await call.db.get(plugsOfNode(node.uuid));
  const added = [{ ...vif, tag: null }, ...vif.subports]
    .flatMap((each) => plugOf(nic, each, each.tag))
    .filter((plug) => !held.some(({ port_id }) => port_id === plug.port_id))
    .map((plug) =>
      switchPlugs.build({
        uuid: crypto.randomUUID(),
        node_uuid: node.uuid,
        port_id: plug.port_id,
        vif: id,
        tenant: true,
        state: "bound",
        plug,
      }),
    );
  return {
    outcome: added.length > 0 ? "created" : "unchanged",
    writes: [stillExist(added.map(({ port_id }) => port_id)), ...switchPlugs.insertAll(added)],
  };
});
