/** A NIC is what a VIF attaches to: a port, or a port group with its members. */
import type { Database } from "../../db/database.ts";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import type { Placement } from "../../network/interface.ts";
import type { Node } from "../nodes/store.ts";
import { type Portgroup, portgroupsOfNode } from "../portgroups/store.ts";
import type { Port } from "../ports/store.ts";

export type Nic = ({ row: Port; group?: undefined } | { row: Portgroup; group: Portgroup }) & {
  members: Port[];
};

export const nicOf = (port: Port): Nic => ({ row: port, members: [port] });

export const nicsOf = (ports: Port[], groups: Portgroup[]): Nic[] => [
  ...ports.map(nicOf),
  ...groups.map((group) => ({
    row: group,
    group,
    members: ports.filter((port) => port.portgroup_uuid === group.uuid),
  })),
];

export const readNics = async (db: Database, { node, ports }: { node: Node; ports: Port[] }) =>
  nicsOf(ports, await db.get(portgroupsOfNode(node.uuid)));

export const vifsOf = (nics: Nic[]): string[] => nics.flatMap(({ row }) => row.vif ?? []);

export const movesSwitch = (node: Node): boolean => node.network_interface === "neutron";

/** Linux's bonding options, under the names that `network_data.json` and switch drivers give them. */
export const bondProperties = ({ properties }: Portgroup): JsonObject =>
  Object.fromEntries(
    Object.entries(properties).map(([name, value]) => [
      name.startsWith("bond") ? name : `bond_${name}`,
      value,
    ]),
  );

export const groupInformation = (group: Portgroup) => ({
  id: group.uuid,
  name: group.name,
  bond_mode: group.mode,
  bond_properties: bondProperties(group),
});

export const placementOf = ({ row, group, members }: Nic): Placement => ({
  node: row.node_uuid,
  mac: row.address,
  profile: {
    local_link_information: members.map((port) => port.local_link_connection),
    ...(group && { local_group_information: groupInformation(group) }),
    ...(row.physical_network && { physical_network: row.physical_network }),
  },
});

/** Whether the port can carry a network that is on these physical networks. */
export const canCarry = (node: Node, port: Port, physical: string[]): boolean =>
  !port.is_smartnic &&
  !(movesSwitch(node) && Object.keys(port.local_link_connection).length === 0) &&
  (physical.length === 0 || port.physical_network === null || physical.includes(port.physical_network));

/** The end of a sentence that begins "A port must". */
export const demandsOn = (node: Node, physical: string[]): string =>
  [
    "not be a Smart NIC",
    ...(movesSwitch(node) ? ["have a local_link_connection"] : []),
    ...(physical.length > 0 ? [`have no physical_network or one of ${physical.join(", ")}`] : []),
  ].join(", and ");

export interface VifRequest {
  id: string;
  port_uuid?: string | undefined;
  portgroup_uuid?: string | undefined;
}

/** Prefers a NIC that is known to be on the VIF's physical network, then a bond, then one that boots. */
export function chooseNic(node: Node, nics: Nic[], physical: string[], request: VifRequest): Nic {
  const bondOf = (port: Port) => nics.find(({ group }) => group?.uuid === port.portgroup_uuid);
  const isTaken = ({ row }: { row: { vif: string | null } }) => row.vif !== null;
  const isBroken = (bond: Nic) => bond.members.some((row) => isTaken({ row }));
  const isFree = (nic: Nic) => {
    if (isTaken(nic) || !nic.members.some((port) => canCarry(node, port, physical))) return false;
    if (nic.group) return !isBroken(nic);
    // A member serves alone only once another member does.
    const bond = bondOf(nic.row);
    return !bond || (!isTaken(bond) && isBroken(bond));
  };
  const isAsked = ({ row, group }: Nic) =>
    request.port_uuid
      ? !group && row.uuid === request.port_uuid
      : !request.portgroup_uuid || group?.uuid === request.portgroup_uuid;
  const rank = (nic: Nic) =>
    (physical.includes(nic.row.physical_network ?? "") ? 4 : 0) +
    (nic.group ? 2 : Number(nic.row.pxe_enabled));

  const [best] = nics.filter((nic) => isAsked(nic) && isFree(nic)).sort((a, b) => rank(b) - rank(a));
  if (best) return best;
  throw invalid(
    `Unable to attach VIF ${request.id}, not enough free physical ports. A port must ${demandsOn(node, physical)}.`,
  );
}
