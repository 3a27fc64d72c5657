/** Which ports can join a trunk, and what joining and leaving does to them. */
import { type SQL, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import type { Batch } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { quoted } from "../conventions/scalars.ts";
import { BAREMETAL, isCabled } from "../machines/binding.ts";
import { bindNewSubports } from "../machines/subports.ts";
import { networks } from "../networks/store.ts";
import { portNotFound } from "../ports/binding.ts";
import { isExternal, UNBOUND } from "../ports/ovn-support.ts";
import { ROUTER_INTERFACE_OWNERS } from "../ports/owners.ts";
import { portCollection } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { type Segment, segments } from "../segments/store.ts";
import { subportTable, type Trunk, trunks } from "./store.ts";
import { INHERIT, missingSegmentation, type Subport } from "./subport-schema.ts";

/** Otherwise a switch outside OVN carries the trunk, and OVN leaves it and its subports alone. */
export const isCarriedByOvn = (parent: Port): boolean => !isExternal(parent);

export const parentInUse = (port: unknown) =>
  fault(
    409,
    "ParentPortInUse",
    `Port ${port} is currently in use and is not eligible for use as a parent port.`,
  );

const inAnotherTrunk = (port: unknown) =>
  fault(409, "TrunkPortInUse", `Port ${port} is in use by another trunk.`);

/** Selects the ports that are in a trunk, with the trunk, and whether as its parent. */
export const trunked = (ids: string[]): SQL =>
  sql`select port_id, trunk_id, false as is_parent from ${subportTable} where ${isAmong(subportTable.port_id, ids)}
    union all select port_id, uuid, true from ${trunks.table} where ${isAmong(trunks.table.port_id, ids)}`;

/** A port has at most one place in all trunks. */
export async function claim(batch: Batch, parents: string[], subports: string[]): Promise<void> {
  const claimed = new Set<string>();
  for (const port of [...parents, ...subports]) {
    if (claimed.has(port)) throw parents.includes(port) ? parentInUse(port) : inAnotherTrunk(port);
    claimed.add(port);
  }
  await refuseAny(batch, trunked([...claimed]), ({ port_id, is_parent }) =>
    is_parent ? parentInUse(port_id) : inAnotherTrunk(port_id),
  );
}

function vlanOf(subport: Subport, own: Segment[]): number {
  const only = own.length === 1 ? own[0] : undefined;
  const [type, id] =
    subport.segmentation_type === INHERIT
      ? [only?.network_type ?? null, only?.segmentation_id ?? null]
      : [subport.segmentation_type, subport.segmentation_id];
  if (type === undefined) throw invalidInput(missingSegmentation(subport));
  if (type !== "vlan") throw invalidInput(`Unknown segmentation_type ${quoted(type)}`);
  if (typeof id === "object" || !/^-?\d+$/.test(String(id))) {
    throw invalidInput(`Invalid subport details: segmentation_id ${quoted(id)} is not an integer`);
  }
  if (Number(id) < 1 || Number(id) > 4094) throw invalidInput(`Segmentation ID '${id}' is not in range`);
  return Number(id);
}

export interface Joining {
  trunk: Trunk;
  /** Those that it has, and those that it gets. */
  held: Subport[];
  added: Subport[];
}

/** Call `claim` first. */
export async function addSubports(batch: Batch, joinings: Joining[]): Promise<void> {
  const ids = joinings.flatMap(({ added }) => added.map((subport) => subport.port_id));
  if (ids.length === 0) return;
  const found = await batch.reference(portCollection, [
    ...joinings.map(({ trunk }) => trunk.port_id),
    ...ids,
  ]);
  batch.unchanged(portCollection, [...found.values()]);
  const networkIds = [...found.values()].map((port) => port.network_id);
  const [carriers, allSegments] = await batch.session.db.read(
    networks.all(isAmong(networks.table.uuid, networkIds)),
    segments.all(isAmong(segments.table.network_id, networkIds)),
  );
  const mtus = new Map(carriers.map((network) => [network.uuid, network.mtu]));
  const portOf = (id: string) => {
    const port = found.get(id);
    if (!port) throw portNotFound(id);
    return { ...port, mtu: mtus.get(port.network_id) ?? 0 };
  };

  const rows = joinings.flatMap(({ trunk, held, added }) => {
    const parent = portOf(trunk.port_id);
    const taken = new Set(held.map((subport) => subport.segmentation_id));
    return added.map((subport) => {
      const port = portOf(subport.port_id);
      const { uuid, mtu, network_id } = port;
      if (mtu > parent.mtu) {
        const message = `MTU ${mtu} of subport ${uuid} cannot be greater than MTU ${parent.mtu} of trunk ${parent.uuid}.`;
        throw fault(409, "SubPortMtuGreaterThanTrunkPortMtu", message);
      }
      const vlan = vlanOf(
        subport,
        allSegments.filter((segment) => segment.network_id === network_id),
      );
      const device = port.device_id || (isCabled(port) && port.host_id);
      if (device) {
        const message = `Unable to complete operation on port ${uuid} for network ${network_id}. Port already has an attached device ${device}.`;
        throw fault(409, "PortInUse", message);
      }
      if (taken.has(vlan)) {
        const message = `segmentation_type vlan and segmentation_id ${vlan} already in use on trunk ${trunk.uuid}.`;
        throw fault(409, "DuplicateSubPort", message);
      }
      taken.add(vlan);
      return {
        port: uuid,
        trunk: trunk.uuid,
        vlan,
        parent: parent.uuid,
        status: parent.status,
        bound: isCarriedByOvn(parent),
      };
    });
  });
  const listed = sql`json_each(${JSON.stringify(rows)})`;
  batch.write(
    sql`insert into ${subportTable} (port_id, trunk_id, segmentation_type, segmentation_id)
      select value ->> 'port', value ->> 'trunk', 'vlan', value ->> 'vlan' from ${listed} order by key`,
    sql`update ${ports.table} set device_owner = 'trunk:subport', vif_type = 'ovs', status = value ->> 'status',
      profile = json_set(profile, '$.parent_name', value ->> 'parent', '$.tag', value ->> 'vlan')
      from ${listed} where uuid = value ->> 'port' and value ->> 'bound'`,
  );
  batch.touch(
    portCollection,
    rows.filter((row) => row.bound).map((row) => row.port),
  );
  for (const { trunk, added } of joinings) {
    const subports = added.map((subport) => portOf(subport.port_id));
    await bindNewSubports(batch, portOf(trunk.port_id), subports);
  }
}

export function removeSubports(batch: Batch, subports: Subport[]): void {
  const ids = subports.map((subport) => subport.port_id);
  if (ids.length === 0) return;
  const leaving = isAmong(ports.table.uuid, ids);
  batch.write(
    sql`delete from ${subportTable} where ${isAmong(subportTable.port_id, ids)}`,
    sql`update ${ports.table} set profile = json_remove(profile, '$.parent_name', '$.tag') where ${leaving}`,
    // A machine's link and host came with its trunk.
    sql`update ${ports.table} set host_id = '', profile = '{}', vif_details = '{}'
      where ${leaving} and vnic_type = ${BAREMETAL} and host_id != ''`,
    // One that a router has taken meanwhile stays the router's.
    sql`update ${ports.table} set device_owner = '', vif_type = ${UNBOUND}, status = 'DOWN'
      where ${leaving} and device_owner not in ${ROUTER_INTERFACE_OWNERS}`,
  );
  batch.touch(portCollection, ids);
}
