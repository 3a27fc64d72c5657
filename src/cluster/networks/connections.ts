/** How a network reaches the nodes of a group. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { saveGroup } from "../config/saving.ts";
import { wrongState } from "../conventions/errors.ts";
import { flag, nonEmpty } from "../conventions/scalars.ts";
import { findGroup } from "../groups/finding.ts";
import type { Group } from "../groups/store.ts";
import { instances, type Nic } from "../instances/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { nodes } from "../nodes/store.ts";
import { checkNicParameters } from "../parameters/checking.ts";
import { holdsAddress } from "./addresses.ts";
import { findNetwork } from "./finding.ts";
import type { Network } from "./store.ts";

async function refuseConflicts(
  context: PlanContext,
  [network, action, group]: [Network, string, Group],
  conflicts: (nic: Nic) => boolean,
): Promise<void> {
  const members = sql`(select uuid from ${nodes.table} where group_uuid = ${group.uuid})`;
  const residents = await context.db.get(
    instances.all(
      sql`primary_node in ${members} or secondary_node in ${members} or target_node in ${members}`,
    ),
  );
  const found = residents.flatMap(({ name, nics }) => {
    const places = nics.flatMap((nic, index) => (conflicts(nic) ? `nic${index}/${nic.ip ?? "None"}` : []));
    return places.length > 0 ? `${name}: ${places.join(", ")}` : [];
  });
  if (found.length === 0) return;
  context.log(
    ` - WARNING: IP addresses from network '${network.name}', which is about to ${action} node group '${group.name}', are in use: ${found.join(", ")}`,
  );
  throw wrongState("Conflicting IP addresses found;  remove/modify the corresponding network interfaces");
}

const names = { group_name: nonEmpty, network_name: nonEmpty };

export const connectNetwork = defineOpcode({
  id: "OP_NETWORK_CONNECT",
  about: "network_name",
  params: {
    ...names,
    network_mode: v.picklist(["bridged", "routed", "openvswitch", "pool"]),
    network_link: nonEmpty,
    network_vlan: v.optional(v.string(), ""),
    conflicts_check: flag(true),
  },
  async plan(context, given) {
    const network = await findNetwork(context, given.network_name);
    const group = await findGroup(context, given.group_name);
    const reach = { mode: given.network_mode, link: given.network_link, vlan: given.network_vlan };
    checkNicParameters(reach);
    if (Object.hasOwn(group.networks, network.uuid)) {
      context.log(` - WARNING: Network '${network.name}' is already mapped to group '${group.name}'`);
      return {};
    }
    // A Neutron port's address is in another address space.
    const strays = ({ ip, port, network: own }: Nic) =>
      !port && own !== network.uuid && ip !== null && holdsAddress(network.network, ip);
    if (given.conflicts_check) await refuseConflicts(context, [network, "connect to", group], strays);
    return saveGroup(group, { networks: { ...group.networks, [network.uuid]: reach } });
  },
});

export const disconnectNetwork = defineOpcode({
  id: "OP_NETWORK_DISCONNECT",
  about: "network_name",
  params: names,
  async plan(context, given) {
    const network = await findNetwork(context, given.network_name);
    const group = await findGroup(context, given.group_name);
    const { [network.uuid]: reach, ...others } = group.networks;
    if (!reach) {
      context.log(` - WARNING: Network '${network.name}' is not mapped to group '${group.name}'`);
      return {};
    }
    await refuseConflicts(
      context,
      [network, "disconnect from", group],
      (nic) => nic.network === network.uuid,
    );
    return saveGroup(group, { networks: others });
  },
});
