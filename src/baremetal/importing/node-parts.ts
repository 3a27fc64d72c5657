/** What belongs to a node: its ports, port groups, volumes and allocation. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { guard } from "../../db/change.ts";
import { conflict, invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import type { Call } from "../../http/route.ts";
import { readVifs } from "../../network/interface.ts";
import type { Fields } from "../../resources/field.ts";
import { allocationEntry } from "../allocations/allocating.ts";
import { allocations } from "../allocations/store.ts";
import type { OwnOf } from "../conventions/collection.ts";
import { isLogicalName, object, string, uuid } from "../conventions/scalars.ts";
import { nodes } from "../nodes/store.ts";
import { type Portgroup, portgroups } from "../portgroups/store.ts";
import { type Port, ports } from "../ports/store.ts";
import { targetProperties } from "../volumes/booting.ts";
import { volumeConnectors, volumeTargets } from "../volumes/store.ts";
import type { Arrival, RowKind } from "./rows.ts";
import { STAMP } from "./stamp.ts";

function joinNode<Own extends Fields>(arrival: Arrival<Own>, node: string): void {
  const { owner, lessee } = arrival.parents.need("node", node);
  arrival.projects = [owner, lessee];
}

export const vifOf = ({ internal_info }: Port | Portgroup): string | null =>
  parseInput(v.nullish(string(255)), internal_info.tenant_vif_port_id, "tenant_vif_port_id") || null;

async function missingVifs({ db }: Call, nics: (Port | Portgroup)[]): Promise<string[]> {
  const ids = nics.flatMap(({ vif }) => vif ?? []);
  const found = await readVifs(db, ids);
  return ids.every((id) => found.has(id))
    ? []
    : ["Some attached VIFs are Neutron ports that Rackwire lacks. Run `rackwire import neutron` too."];
}

export const portgroupKind: RowKind<OwnOf<typeof portgroups>> = {
  resource: portgroups,
  subject: "portgroup",
  unique: [["name"], ["address"]],
  admit(arrival) {
    const { row } = arrival;
    joinNode(arrival, row.node_uuid);
    if (row.name && !isLogicalName(row.name))
      throw invalid('Its name may have only letters, digits and "-._~".');
    row.mode ||= portgroups.fields.mode.initial;
    row.vif = vifOf(row);
  },
  notes: missingVifs,
};

export const portKind: RowKind<OwnOf<typeof ports>> = {
  resource: ports,
  subject: "port",
  unique: [["address"], ["name"]],
  expendable: ["local_link_connection"],
  admit(arrival) {
    const { row, parents } = arrival;
    joinNode(arrival, row.node_uuid);
    if (row.portgroup_uuid && parents.need("portgroup", row.portgroup_uuid).node_uuid !== row.node_uuid)
      throw invalid("Its portgroup belongs to another node.");
    row.vif = vifOf(row);
  },
  notes: missingVifs,
};

export const connectorKind: RowKind<OwnOf<typeof volumeConnectors>> = {
  resource: volumeConnectors,
  subject: "volumeconnector",
  unique: [["type", "connector_id"]],
  admit: (arrival) => joinNode(arrival, arrival.row.node_uuid),
};

export const targetKind: RowKind<OwnOf<typeof volumeTargets>> = {
  resource: volumeTargets,
  subject: "volumetarget",
  unique: [["node_uuid", "boot_index"]],
  sealed: [
    {
      field: "properties",
      reveal: targetProperties.reveal,
      conceal: (env, row) => targetProperties.conceal(env, row, row.properties),
    },
  ],
  screen({ properties }) {
    if (v.is(object, properties) && "redacted_contents" in properties)
      throw invalid("The source hides its properties from this user. Import as a system admin.");
  },
  admit: (arrival) => joinNode(arrival, arrival.row.node_uuid),
};

export const allocationKind: RowKind<OwnOf<typeof allocations>> = {
  resource: allocations,
  subject: "allocation",
  // A node has one instance, which must be this allocation, so no other can hold it.
  unique: [["name"]],
  schemas: { state: v.picklist(["active", "error"]), node_uuid: uuid },
  screen({ state }) {
    if (state !== "active" && state !== "error")
      throw conflict("It is still looking for a node. Import again once it has one.");
  },
  admit({ row, parents }) {
    if (row.node_uuid && parents.need("node", row.node_uuid).instance_uuid !== row.uuid)
      throw conflict(`In Rackwire, its node ${row.node_uuid} has another instance, or none.`);
  },
  store({ row, writes }) {
    if (!row.node_uuid) return;
    writes.push(
      sql`update ${nodes.table} set allocation_uuid = ${row.uuid}, revision = revision + iif(revision = 0, 1, ${STAMP})
        where uuid = ${row.node_uuid} and instance_uuid = ${row.uuid}`,
      guard(sql`changes() = 1`),
    );
  },
  entry: allocationEntry,
};
